// What a viewer sees, and that the program is none the worse for being seen.
#include <fcntl.h>

#include <filesystem>
#include <semaphore>

#include "live/background.hpp"
#include "orrery/trace/encoding.hpp"
#include "support/programs.hpp"
#include "support/random_program.hpp"

namespace orrery::testing {
namespace {

struct shop {
  channel<int> orders{"orders", 4};
  channel<int> unused{"unused", 7};
  shared_channel<int> post{"post", 2};
  mutex till{"till"};
  buffer_pool trays{"trays", 16, 3};
};

task<> cashier(shop& in) {
  const auto guard = co_await in.till.lock();
  const unique_buffer tray = co_await in.trays.acquire();
  co_await in.orders.send(1);
  co_await sleep_long();
}

task<> auditor(shop& in) {
  const auto guard = co_await in.till.lock();
}

constexpr int clerk_line = __LINE__ + 2;
task<> clerk(shop& in) {
  co_await in.post.receive();
}

task<> manager() {
  completion_set<3> errands("errands");
  auto done = errands.start(sleep_for(0s));
  auto pending = errands.start(sleep_for(1h));
  co_await errands.wait_all();
}

task<> open_shop(shop& in) {
  co_await with_scope("floor", [&in](scope& floor) -> task<> {
    floor.spawn(cashier(in));
    floor.spawn(auditor(in));
    floor.spawn(clerk(in));
    floor.spawn(manager());
    co_return;
  });
}

void check_shop(const sight& seen) {
  CHECK_CONTAINS(seen.wait_of("cashier"), "a timer");
  REQUIRE(seen.task("cashier")->frames.size() == 1);
  CHECK(replay::name_of(seen.run, seen.task("cashier")->frames.front()) == "sleep_long");
  CHECK_CONTAINS(seen.wait_of("auditor"), "mutex \"till\", held by cashier");
  CHECK_CONTAINS(seen.wait_of("clerk"), "\"post\"");
  CHECK(replay::place_of(seen.run, seen.task("clerk")->site) ==
        fmt::format("watch_test.cpp:{}", clerk_line));
  for (const char* name : {"floor", "orders", "unused", "errands", "trays"}) {
    INFO(name);
    REQUIRE(seen.object(name) != nullptr);
  }
  CHECK(seen.object("floor")->level == 4);
  CHECK(seen.object("orders")->level == 1);
  CHECK(seen.object("unused")->capacity == 7);
  CHECK(seen.object("trays")->buffers.size() == 1);
  const replay::object& errands = *seen.object("errands");
  CHECK(errands.holder == seen.task("manager")->id);
  REQUIRE(errands.level == 2);
  CHECK(seen.now.find(errands.slots[0].operation)->result == outcome::succeeded);
  CHECK(seen.now.find(errands.slots[1].operation)->owner == seen.task("manager")->id);
}

constexpr int hog_line = __LINE__ + 2;
task<> hog(std::binary_semaphore& has_begun, std::binary_semaphore& may_end) {
  co_await yield();
  has_begun.release();
  may_end.acquire();
  co_await sleep_long();
}

task<> relay(shared_channel<int>& in, shared_channel<int>& out) {
  for (;;) co_await out.send(co_await in.receive() + 1);
}

task<int> square_elsewhere(int number) {
  co_return co_await offload([number] { return number * number; });
}

}  // namespace

TEST_CASE_METHOD(unwatched,
                 "a viewer that attaches late sees every task, scope, slot and channel") {
  shop in;
  background host;
  host.start(open_shop(in));
  host.settle();
  // Each visit numbers things afresh, and must find nothing left of the one before.
  for (int visit = 0; visit < 2; ++visit) {
    const unwatched between;
    const own_viewer first;
    const sight seen(first);
    check_shop(seen);
    CHECK(seen.task("cashier")->since == 0);
    CHECK(seen.run.history().gaps.empty());
    CHECK_CONTAINS(seen.run.caveat(), "what came before is unknown");

    const own_viewer second;
    check_shop(sight(second));
    check_shop(sight(first));
  }
}

TEST_CASE_METHOD(unwatched, "a viewer and a recorder share the events, whichever comes first") {
  const temporary_folder scratch;
  background host;
  host.start(sleep_long());
  const auto has_mark = [](const char* note) {
    return [note](const sight& seen) {
      const auto& marks = seen.run.history().marks;
      return !marks.empty() && marks.back().text == note && seen.task("sleep_long") != nullptr;
    };
  };
  const own_viewer early;
  {
    const trace::recorder recording(scratch / "both.orr");
    const own_viewer late;
    early.wait_until_caught_up();
    host.loop.post([] { mark("during"); });
    sight_where(early, has_mark("during"));
    sight_where(late, has_mark("during"));
  }
  CHECK(has_mark("during")(sight(read_file(scratch / "both.orr"))));
  REQUIRE(eventually([&] { return trace::is_on() && sight(early).run.history().marks.empty(); }));
  host.loop.post([] { mark("after"); });
  sight_where(early, has_mark("after"));
}

TEST_CASE_METHOD(unwatched, "a stuck scheduler is named with its line, and the rest follows") {
  std::binary_semaphore has_begun(0);
  std::binary_semaphore may_end(0);
  background sound({.name = "sound"});
  sound.start(sleep_long());
  sound.settle();
  background stuck({.name = "busy"});
  stuck.start(hog(has_begun, may_end));
  has_begun.acquire();

  const own_viewer viewer;
  const auto seen = sight_where(viewer, [](const sight& now) { return now.task("sleep_long"); });
  may_end.release();
  CHECK_CONTAINS(seen->run.caveat(),
                 fmt::format("hog last resumed at watch_test.cpp:{}", hog_line));
  CHECK_CONTAINS(seen->run.caveat(), "scheduler \"busy\"");
  CHECK(seen->task("hog") == nullptr);
  sight_where(viewer,
              [](const sight& now) { return now.task("hog") && now.run.info().stuck.empty(); });
}

TEST_CASE_METHOD(unwatched, "a viewer never counts as something that could end a deadlock") {
  background opener;
  const own_viewer viewer({.control = true});
  channel<int> silent(1);
  CHECK_THROWS_AS(run(silent.receive()), deadlock_error);
}

TEST_CASE_METHOD(unwatched, "a viewer keeps only the latest events, and its state stays right") {
  constexpr std::size_t keep = 200'000;
  background host;
  host.start(sleep_long());
  const own_viewer viewer({.keep = keep});
  host.start([]() -> task<> {
    for (int i = 0; i < 3000; ++i) {
      mark(std::string(500, 'x'));
      co_await yield();
    }
    mark("the end");
  }());
  const auto seen = sight_where(viewer, [](const sight& now) {
    return !now.run.history().marks.empty() && now.run.history().marks.back().text == "the end";
  });
  CHECK(viewer.state().size <= keep);
  CHECK(seen->run.history().marks.size() < 500);
  CHECK_CONTAINS(seen->wait_of("sleep_long"), "a timer");
}

TEST_CASE_METHOD(unwatched, "seen live, several schedulers are in the order of cause and effect") {
  shared_channel<int> there("there", 1);
  shared_channel<int> back("back", 1);
  background one;
  background other;
  one.start(relay(there, back));
  other.start(relay(back, there));
  const own_viewer viewer;
  CHECK(there.try_send(0));
  const auto seen =
      sight_where(viewer, [](const sight& now) { return now.run.last_step() > 2000; });
  replay::cursor at(seen->run);
  for (replay::step_number step = 1; step <= 1500; ++step) {
    at.seek(step);
    std::uint64_t sent_there = 0;
    std::uint64_t sent_back = 0;
    for (const auto& [id, each] : at.state().objects) {
      if (each.name == "there") sent_there = each.items_sent;
      if (each.name == "back") sent_back = each.items_sent;
    }
    REQUIRE(sent_there - sent_back <= 1);
  }
}

// A recording begins at whatever instant a viewer comes, on every thread at once.
TEST_CASE_METHOD(unwatched,
                 "viewers that come and go at any moment change nothing that programs do") {
  background other;
  std::atomic<int> visits = 0;
  std::atomic<std::uint64_t> steps = 0;
  const std::jthread visitor([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      steps += sight(own_viewer({.keep = 50'000})).run.last_step();
      std::this_thread::sleep_for(3ms);
      ++visits;
    }
  });
  for (std::uint32_t seed = 0; visits < 40; ++seed) {
    INFO("seed " << seed);
    const random_program program(seed % 300);
    const random_program::report first = program.run(static_cast<int>(seed % 23), seed);
    const random_program::report again = program.run(static_cast<int>(seed % 23), seed);
    REQUIRE(std::tie(first.begun, first.moments) == std::tie(again.begun, again.moments));
    REQUIRE(first.begun == first.ended);
    REQUIRE(first.leaked_frames == 0);

    const int square = run([&other]() -> task<int> {
      async_scope afar;
      auto answer = afar.spawn_future_on(other.loop, square_elsewhere(7));
      const int value = co_await std::move(answer);
      co_await afar.join();
      co_return value;
    });
    REQUIRE(square == 49);
  }
  CHECK(steps > 0);
}

TEST_CASE_METHOD(unwatched,
                 "the listener takes no signal, and a forked child has none of its viewers") {
  background host;
  const own_viewer viewer({.control = true});
  int listeners = 0;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string status;
    if (code_thrown_by([&] { status = read_file(thread.path() / "status"); })) continue;  // ended
    if (!status.starts_with("Name:\torrery-live\n")) continue;
    ++listeners;
    const std::uint64_t blocked =
        std::stoull(status.substr(status.find("SigBlk:") + 8), nullptr, 16);
    for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGCHLD, SIGALRM, SIGPIPE})
      CHECK((blocked >> static_cast<unsigned>(signal - 1) & 1U) == 1);
  }
  CHECK(listeners == 1);

  CHECK(last_words_of([] {
          run([]() -> task<> {
            mark("in the child");
            co_await sleep_for(1ms);
          });
          if (!trace::is_on()) std::abort();
        }).empty());
  host.loop.post([] { mark("in the parent"); });
  const auto seen =
      sight_where(viewer, [](const sight& now) { return !now.run.history().marks.empty(); });
  CHECK(seen->run.history().marks.front().text == "in the parent");
}

TEST_CASE("a loss that nothing follows is a gap, and what came before it is kept") {
  trace::backlog kept(SIZE_MAX);
  kept.add({.about = trace::wire::subject::fresh_chunk},
           trace::encoded(trace::marked{"before", {}}));
  kept.add({.about = trace::wire::subject::lost}, {});
  const sight seen(kept.as_trace(1));
  CHECK(seen.run.history().marks.size() == 1);
  CHECK(seen.run.history().gaps.size() == 1);
}

TEST_CASE("a turn that never ends does not fill memory with its events") {
  const std::string mebibyte(1U << 20U, 'x');
  trace::backlog kept(mebibyte.size());
  kept.add({.about = trace::wire::subject::fresh_chunk}, mebibyte);
  for (int chunk = 0; chunk < 80; ++chunk)
    kept.add({.about = trace::wire::subject::chunk}, mebibyte);
  CHECK(kept.size() < 66 * mebibyte.size());
}

TEST_CASE_METHOD(unwatched,
                 "a fork closes no file that has taken the number of one of the listener's") {
  // In a child, as the listener does not outlive this.
  const pid_t child = ::fork();
  if (child == 0) {
    run(sleep_for(0s));
    const int first_free = ::open("/dev/null", O_WRONLY);
    for (int number = 3; number < first_free; ++number) ::dup2(first_free, number);
    if (::fork() == 0) {
      for (int number = 3; number < first_free; ++number) {
        if (::write(number, "x", 1) != 1) ::_exit(1);
      }
      ::_exit(0);
    }
    int status = -1;
    ::wait(&status);
    ::_exit(status == 0 ? 0 : 1);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  CHECK(status == 0);
}

}  // namespace orrery::testing
