// Trace files: what the recorder leaves behind, and what the reader makes of bad ones.
#include <sys/stat.h>

#include <random>

#include "orrery/trace/source_names.hpp"
#include "replay/chunks.hpp"
#include "replay/drains.hpp"
#include "replay/merge.hpp"
#include "support/random_program.hpp"
#include "traces.hpp"

namespace orrery::testing {
namespace {

using replay::recording;

task<> mark_often(int count) {
  for (int i = 0; i < count; ++i) {
    mark("again");
    co_await yield();
  }
}

std::string refusal_of(std::string_view bytes) {
  return message_thrown_by<replay::trace_error>([&] { recording::from_bytes(bytes, "bad.orr"); });
}

// The events of one thread's trace, without the real times and the paths that differ between runs.
std::string same_everywhere(const std::string& bytes) {
  std::string events;
  trace::recent_ids recent;
  replay::merge_events(replay::split_into_chunks(bytes, "test.orr"), [&](replay::event next) {
    if (auto* site = std::get_if<trace::site_defined>(&next)) site->file = site->function = "f";
    if (replay::is_one_of<trace::tick, trace::thread_switched>(next)) return;
    replay::append_event(next, events, recent);
  });
  return events;
}

std::string file_of(std::string_view events) {
  const trace::file_header file;
  trace::chunk_header chunk{.length = static_cast<std::uint32_t>(events.size())};
  chunk.checksum = trace::checksum_of(chunk, events);
  return std::string(reinterpret_cast<const char*>(&file), sizeof file)
      .append(reinterpret_cast<const char*>(&chunk), sizeof chunk)
      .append(events);
}

}  // namespace

TEST_CASE("a task that goes by no identity is damage, and shows as a gap") {
  std::string events;
  trace::recent_ids recent;
  trace::append_encoded(trace::task_started{}, events, recent);
  trace::append_encoded(trace::task_resumed{}, events, recent);
  trace::append_encoded(trace::task_ended{outcome::succeeded}, events, recent);
  trace::append_encoded(trace::task_ended{outcome::succeeded}, events, recent);
  const recording run = recording::from_bytes(file_of(events), "nameless.orr");
  CHECK(run.history().tasks.empty());
  CHECK(run.history().gaps.size() == 1);
}

TEST_CASE("a missing, empty, foreign or newer file gets a message that says so") {
  const temporary_folder scratch;
  const auto opening = [](const std::string& path) {
    return message_thrown_by<replay::trace_error>([&] { recording::open(path); });
  };
  CHECK_CONTAINS(opening(scratch / "none.orr"), "none.orr: No such file");
  CHECK_CONTAINS(opening(scratch.path()), "it is a folder");
  CHECK_CONTAINS(refusal_of(""), "the file is empty");
  CHECK_CONTAINS(refusal_of("int main() { return 0; }"), "not an Orrery trace");
  std::string newer = bytes_of([] {});
  newer[offsetof(trace::file_header, version)] = 9;
  CHECK_CONTAINS(refusal_of(newer), "it has trace format 9, and this Orrery reads up to format 1");
}

TEST_CASE("a trace as the first version wrote it still opens") {
  using namespace std::string_view_literals;
  // The bytes are spelled out, so that no change to the writer can change them too.
  const std::string_view stored =
      "\x89ORR\r\n\x1a\n\1\0\0\0\7\0\0\0"                                  // the file's header
      "\xc7orr\0\0\0\0\0\0\0\0\x23\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"  // an open chunk
      "\3\1\5m.cpp\x0c\3tea"                                               // site_defined
      "\x1e\3\1\x22\1\0\0\0\1\0\x23\1"  // created, started, resumed
      "\x5a\3hot\1\x2b\1\6\0"sv;        // printed, ended, the end
  const recording run = recording::from_bytes(stored, "old.orr");
  CHECK(run.complete());
  CHECK_CONTAINS(story_of(run), "tea prints \"hot\" (m.cpp:12)");
}

TEST_CASE("a trace past a stated limit is refused before it is read") {
  const temporary_folder scratch;
  std::filesystem::resize_file(write_file(scratch / "huge.orr", file_of("")), (4ULL << 30U) + 1);
  CHECK_CONTAINS(
      message_thrown_by<replay::trace_error>([&] { recording::open(scratch / "huge.orr"); }),
      "at most 4 GiB");

  std::string threads = file_of("");
  std::string gaps = file_of("");
  for (std::uint32_t chunk = 1; chunk <= replay::max_threads; ++chunk) {
    trace::append_chunk(threads, {.thread = chunk}, "");
    if (chunk <= replay::max_gaps + 1) trace::append_chunk(gaps, {.sequence = 2 * chunk}, "");
  }
  CHECK_CONTAINS(refusal_of(threads), "more than 65536 threads");
  CHECK_CONTAINS(refusal_of(gaps), "more than 1000 places");
}

#ifdef NDEBUG  // unoptimised, it would take minutes
TEST_CASE("a trace of 30 million events opens") {
  const recording huge = recording_of([] {
    run([]() -> task<> {
      channel<int> pipe(1);
      for (int i = 0; i < 5'000'000; ++i) {
        co_await pipe.send(i);
        co_await pipe.receive();
      }
      mark("the end");
    });
  });
  REQUIRE(huge.last_step() >= 30'000'000);
  replay::cursor at(huge);
  at.seek(huge.history().marks.at(0).step);
  CHECK_CONTAINS(at.sentence(), "the end");
}
#endif

TEST_CASE("a trace that is cut anywhere opens up to the cut, and says so") {
  const std::string bytes = bytes_of([] { run(mark_often(400)); });
  REQUIRE(recording::from_bytes(bytes, "whole.orr").complete());
  replay::step_number reached = 0;
  for (std::size_t size = sizeof(trace::file_header); size < bytes.size();
       size += size < 200 ? 1 : 37) {
    INFO("cut at " << size);
    const recording cut = recording::from_bytes(std::string_view(bytes).substr(0, size), "cut.orr");
    REQUIRE(cut.last_step() >= reached);
    REQUIRE(cut.history().gaps.empty());
    REQUIRE_FALSE(cut.complete());
    REQUIRE(cut.caveat().find("cut short") != std::string::npos);
    reached = cut.last_step();
  }
  CHECK(reached > 1100);
}

TEST_CASE(
    "events that are garbled under a good checksum are read, told and laid out without a crash") {
  const std::string whole = same_everywhere(
      bytes_of([] { static_cast<void>(random_program(4).run(12, 1)); }, {.snapshot_spacing = 300}));
  std::mt19937 random(1);
  std::size_t told = 0;
  for (int round = 0; round < 150; ++round) {
    std::string events = whole;
    // Small values keep most events well-formed, and so reach the model with nonsense in them.
    for (int change = 0; change < 4; ++change)
      events[random() % events.size()] = static_cast<char>(random() % 8);
    const std::string bytes = file_of(events);
    const recording garbled = recording::from_bytes(bytes, "garbled.orr");
    told += story_of(garbled, true).size();
    for (const replay::drain& each : garbled.history().drains)
      told += waterfall_of(garbled, each).verdict.size();
  }
  CHECK(told > 100'000);
}

TEST_CASE("a trace is readable up to its last event after an abort") {
  const temporary_folder scratch;
  CHECK(last_words_of([&] {
          const trace::recorder on(scratch / "crash.orr");
          run([]() -> task<> {
            co_await mark_often(2000);
            mark("last words");
            std::abort();
          });
        }).empty());
  const recording crashed = recording::open(scratch / "crash.orr");
  CHECK(crashed.history().marks.size() == 2001);
  CHECK(crashed.history().marks.back().text == "last words");
  CHECK_CONTAINS(crashed.caveat(), "the program died");
}

TEST_CASE("an exception in an async_scope ends the program with the trace intact") {
  const temporary_folder scratch;
  last_words_of([&] {
    const trace::recorder on(scratch / "crash.orr");
    scheduler loop(simulated);
    async_scope jobs(loop);
    jobs.spawn(fail_after(1s, "boom"));
    loop.run();
  });
  CHECK_CONTAINS(story_of(recording::open(scratch / "crash.orr")),
                 "An exception leaves fail_after: \"boom\"");
}

TEST_CASE("a forked child does not write into its parent's trace") {
  const recording run = recording_of([] {
    mark("before");
    CHECK(last_words_of([] { orrery::run(mark_often(10)); }) == "it did not abort");
    mark("after");
  });
  CHECK(run.complete());
  CHECK(run.history().marks.size() == 2);
}

TEST_CASE("recording stops at its size limit, says so, and the program goes on") {
  const std::string bytes = bytes_of([] { run(mark_often(20'000)); }, {.size_limit = 40'000});
  const recording limited = recording::from_bytes(bytes, "limited.orr");
  CHECK(bytes.size() <= 40'000);
  CHECK(limited.last_step() > 1000);
  CHECK_CONTAINS(limited.caveat(), "size limit");
}

TEST_CASE("a file that can't be recorded to costs one line, and is left as it was") {
  const temporary_folder scratch;
  const auto complaint_about = [](const std::string& path) {
    return last_words_of([&] {
      const trace::recorder on(path);
      run(mark_often(3));
      std::abort();  // only to hand back what was written
    });
  };
  CHECK_CONTAINS(complaint_about(scratch / "no such folder/a.orr"), "No such file or directory.\n");
  CHECK_CONTAINS(complaint_about(write_file(scratch / "my.cpp", "int main() {}")),
                 "something other than a trace");
  CHECK(read_file(scratch / "my.cpp") == "int main() {}");
}

TEST_CASE("a trace is readable by its owner alone, and holds no items and no home folder") {
  const temporary_folder scratch;
  {
    const trace::recorder on(write_file(scratch / "private.orr", ""));
    channel<std::string> secrets(1);
    run(secrets.send(std::string("swordfish")));
  }
  struct stat status{};
  REQUIRE(::stat((scratch / "private.orr").c_str(), &status) == 0);
  CHECK((status.st_mode & 0777U) == 0600U);
  CHECK(read_file(scratch / "private.orr").find("swordfish") == std::string::npos);
  CHECK(trace::without_home_folder("/home/someone/cafe/main.cpp") == "~/cafe/main.cpp");
  CHECK(trace::without_home_folder("/srv/main.cpp") == "/srv/main.cpp");
}

TEST_CASE("a task is named after its function, whichever compiler describes it") {
  using trace::short_function_name;
  CHECK(short_function_name("orrery::task<> cafe::brew(std::string, std::function<void (int)>)") ==
        "brew");
  CHECK(short_function_name(
            "task<T> (anonymous namespace)::after(duration, T) [T = std::array<int, 2>]") ==
        "after");
  CHECK(short_function_name("orrery::task<void> shop<T>::open() const [with T = int]") == "open");
  CHECK(short_function_name("auto main()::(anonymous class)::operator()(scope &) const").empty());
  CHECK(short_function_name("main()::<lambda(orrery::scope&)>").empty());
}

TEST_CASE("tracing leaves errno as the program had it") {
  bytes_of([] {
    errno = EPIPE;
    for (int i = 0; i < 5000; ++i) mark("enough to fill several chunks");
    CHECK(errno == EPIPE);
  });
}

}  // namespace orrery::testing
