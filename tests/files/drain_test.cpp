// A request that the kernel has: cancelling it, abandoning it, and closing or shutting down under
// it.
#include <sys/stat.h>

#include <thread>

#include "files/rig.hpp"
#include "replay/drains.hpp"
#include "replay/traces.hpp"

namespace orrery::testing {
namespace {

task<> until_written(const file_pipe& pipe) {
  while (pipe.unread() == 0) co_await yield();
}

task<> read_for_ever(const file& from, buffer_pool& pool, int& unwound) {
  try {
    unique_buffer block = co_await pool.acquire();
    for (;;) co_await from.read_at(0, block);
  } catch (const cancelled&) {
    ++unwound;
    throw;
  }
}

// A read is cancelled while the kernel has it. It is then drained, or else abandoned.
task<> cancel_a_read(const file& from, bool drains) {
  buffer_pool pool("pages", 64, 1);
  unique_buffer page = pool.try_acquire();
  completion_set<1> set;
  auto reading = set.start(from.read_at(0, page));
  reading.cancel();
  if (!drains) co_return;
  co_await set.drain();
  reading.finish(page);
}

}  // namespace

TEST_CASE("a cancelled read has let go of its memory by the time it ends", "[file]") {
  const file_rig rig;
  const file_pipe pipe;
  std::string room(4, '.');
  std::size_t got = 0;
  rig.run([&]() -> task<> {
    completion_set<1> set;
    auto reading = set.start(pipe.reader.read_at(0, room));
    co_await pipe.writer.size();  // a poll, at which the read goes to the kernel
    reading.cancel();
    if (file::uses_io_uring()) {
      CHECK(reading.is_active());
      co_await set.drain();
      CHECK(reading.outcome() == outcome::cancelled);
    }
    pipe.put("late");  // all that ends the call of a pool thread that has begun
    co_await set.drain();
    got = reading->transferred();
    CHECK(reading.outcome() == (got > 0 ? outcome::succeeded : outcome::cancelled));
  });
  // The bytes are delivered or are still in the pipe: never lost, and never written afterwards.
  CHECK(room == (got > 0 ? "late" : "...."));
  CHECK(pipe.unread() == 4 - static_cast<int>(got));
}

TEST_CASE("a whole write that is cancelled half-way says how much it wrote", "[file]") {
  const file_rig rig;
  file_pipe pipe;
  const std::string much(8 << 20, 'x');
  std::size_t transferred = 0;
  std::size_t arrived = 0;
  std::jthread emptier;
  rig.run([&]() -> task<> {
    completion_set<1> set;
    auto writing = set.start(pipe.writer.write_all_at(0, much));
    co_await until_written(pipe);
    writing.cancel();
    if (file::uses_io_uring()) {
      co_await set.drain();
      CHECK(writing.outcome() == outcome::cancelled);
    } else {
      co_await pipe.reader.size();
      CHECK(writing.is_active());
    }
    emptier = std::jthread([&arrived, from = pipe.reader.native_handle()] {
      std::string room(1 << 16, ' ');
      for (ssize_t count = 0; (count = ::read(from, room.data(), room.size())) > 0;)
        arrived += static_cast<std::size_t>(count);
    });
    co_await set.drain();
    transferred = writing->transferred();
    co_await pipe.writer.close();
  });
  emptier.join();
  CHECK(transferred > 0);
  CHECK(transferred == arrived);
}

TEST_CASE("a timeout ends a read or an open that a ring holds", "[file]") {
  const temporary_folder scratch;
  const std::filesystem::path fifo = scratch / "fifo";
  REQUIRE(::mkfifo(fifo.c_str(), 0600) == 0);
  const file_pipe pipe;
  run([&]() -> task<> {
    if (!file::uses_io_uring()) co_return;
    std::array<char, 1> room{};
    const auto read = co_await as_result(with_timeout(2ms, pipe.reader.read_at(0, room)));
    const auto opened = co_await as_result(with_timeout(2ms, file::open(fifo)));
    CHECK(read.error() == std::errc::timed_out);
    CHECK(opened.error() == std::errc::timed_out);
  });
  CHECK(descriptors_on(fifo) == 0);
}

TEST_CASE("an open that is dropped and then completes closes its descriptor", "[file]") {
  const file_rig rig;
  rig.run([&]() -> task<> {
    completion_set<1> set;
    auto opening = set.start(file::open(rig.path(), file_mode::create));
    while (descriptors_on(rig.path()) == 0) co_await yield();
  });
  CHECK(descriptors_on(rig.path()) == 0);

  rig.run([&]() -> task<> {
    for (int turns = 0; turns < 100; ++turns) {
      completion_set<1> set;
      auto opening = set.start(file::open(rig.path()));
      for (int turn = 0; turn < turns % 5; ++turn) co_await yield();
    }
  });
  CHECK(descriptors_on(rig.path()) == 0);
}

TEST_CASE("an abandoned read gives its buffer back to the pool", "[file]") {
  const file_rig rig;
  const file zeros = rig.run(file::open("/dev/zero"));
  buffer_pool pool(1 << 20, 1);
  rig.run([&]() -> task<> {
    for (int turns = 0; turns < 20; ++turns) {
      completion_set<1> set;
      unique_buffer block = pool.try_acquire();
      REQUIRE(block);
      auto reading = set.start(zeros.read_at(0, block));
      CHECK(pool.available() == 0);
      for (int turn = 0; turn < turns % 4; ++turn) co_await yield();
    }
  });
  CHECK(pool.available() == 1);
}

TEST_CASE("close waits for what is in flight, and can be called off until then", "[file]") {
  const file_rig rig;
  file_pipe pipe;
  rig.run([&]() -> task<> {
    std::string room(4, '.');
    completion_set<3> set;
    auto reading = set.start(pipe.reader.read_at(0, room));
    auto closing = set.start(pipe.reader.close());
    const auto refused = co_await as_result(pipe.reader.size());
    CHECK(refused.error() == errc::closed);
    closing.cancel();
    CHECK(closing.finish_as_result().cancelled());
    co_await pipe.reader.size();

    set.start(closing, pipe.reader.close());
    co_await pipe.writer.size();
    CHECK(pipe.reader.is_open());
    pipe.put("last");
    co_await set.wait_all();
    closing.finish();
    CHECK(reading.finish() == 4);
    CHECK(!pipe.reader.is_open());
  });
}

TEST_CASE("a file that is destroyed stays open until its requests have ended", "[file]") {
  const file_rig rig;
  file notes = rig.holding("old");
  rig.run([&]() -> task<> {
    completion_set<1> set;
    auto writing = set.start(notes.write_all_at(0, "new"));
    notes = {};
    CHECK(descriptors_on(rig.path()) == 1);
    co_await set.wait_all();
    CHECK(descriptors_on(rig.path()) == 0);
    CHECK(writing.finish() == 3);
  });
  CHECK(read_file(rig.path()) == "new");
}

TEST_CASE("shutdown drains the requests in flight, and every task unwinds", "[file]") {
  const file_rig rig;
  const file zeros = rig.run(file::open("/dev/zero"));
  constexpr int readers = 20;
  buffer_pool pool(1 << 19, readers);
  int unwound = 0;
  scheduler loop(rig.chosen());
  for (int count = 0; count < readers; ++count) read_for_ever(zeros, pool, unwound).start(loop);
  const auto stop_soon = [&]() -> task<> {
    co_await zeros.size();
    loop.shutdown();
  };
  stop_soon().start(loop);
  loop.run();
  CHECK(unwound == readers);
  CHECK(pool.available() == readers);
}

TEST_CASE("a request holds the simulated clock", "[file]") {
  const file_rig rig;
  const file notes = rig.holding("abc");
  simulate([&]() -> task<> {
    co_await with_timeout(1ms, notes.sync());
    co_await with_timeout(1ms, notes.write_at(0, "d"));
    CHECK(elapsed() == 0);
  });
}

TEST_CASE("the story follows a buffer to the kernel, and a drain that waits for it", "[file]") {
  const file_rig rig;
  const file notes = rig.holding("secret words");
  const bool drains = GENERATE(true, false);
  const std::string bytes = bytes_of([&] { simulate(cancel_a_read(notes, drains)); });
  const auto recorded = replay::recording::from_bytes(bytes, "test.orr");
  const std::string story = story_of(recorded);
  std::size_t told = 0;
  for (const char* part :
       {"now belongs to the kernel, for the read in slot 0", "can't end while the kernel has it",
        drains ? "to drain" : "blocks the whole thread until the read in slot 0 lets go",
        "The kernel lets go of the read in slot 0", "now belongs to the read in slot 0",
        "reads 12 bytes", "beats the cancellation"}) {
    told = story.find(part, told);
    if (told == std::string::npos) FAIL("not told, in this order: " << part << '\n' << story);
  }
  CHECK_CONTAINS(replay::waterfall_of(recorded, recorded.history().drains.at(0)).verdict,
                 std::string(drains ? "It waited" : "The whole thread waited") +
                     " for the kernel to let go of the read at drain_test.cpp");
}

TEST_CASE("a trace holds no path and no bytes of a file, but for an error's message", "[file]") {
  const file_rig rig;
  const std::string bytes = bytes_of([&] {
    rig.run([&]() -> task<> {
      watcher changes(rig.path().parent_path());
      std::string words = "classified";
      file notes = co_await file::open(rig.path(), file_mode::create);
      co_await notes.write_all_at(0, words);
      co_await notes.read_exactly_at(0, words);
      co_await changes.next();
      const auto missing = co_await as_result(file::open("no/such/thing"));
    });
  });
  CHECK(bytes.find("classified") == std::string::npos);
  CHECK(bytes.find(rig.path().filename()) == std::string::npos);
  CHECK(bytes.find(rig.path().parent_path().filename()) == std::string::npos);
  CHECK(bytes.find("no/such/thing") != std::string::npos);
}

}  // namespace orrery::testing
