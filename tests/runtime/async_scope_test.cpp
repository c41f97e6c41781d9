// async_scope, its token, and its use from many threads.
#include <atomic>
#include <latch>
#include <memory>
#include <memory_resource>
#include <random>
#include <thread>

#include "support/runtime.hpp"

namespace orrery::testing {
namespace {

class counting_resource final : public std::pmr::memory_resource {
 public:
  int allocated = 0;
  int live = 0;

 private:
  void* do_allocate(std::size_t size, std::size_t alignment) override {
    ++allocated;
    ++live;
    return std::pmr::new_delete_resource()->allocate(size, alignment);
  }
  void do_deallocate(void* memory, std::size_t size, std::size_t alignment) override {
    --live;
    std::pmr::new_delete_resource()->deallocate(memory, size, alignment);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }
};

// A scheduler that runs on a thread of its own until it is destroyed.
struct background {
  scheduler loop;
  std::jthread thread;
  keep_alive keep = loop.keep_alive();

  background() {
    thread = std::jthread([this] { loop.run(); });
  }
};

task<> count_turns(std::atomic<int>& begun, std::atomic<int>& ended) {
  ++begun;
  const std::shared_ptr<void> on_exit(&ended, [&ended](void* /*same*/) { ++ended; });
  co_await yield();
  co_await sleep_for(20us);
}

}  // namespace

TEST_CASE("jobs that main spawns run when their scheduler does, and are joined after it") {
  journal log;
  scheduler loop(simulated);
  async_scope jobs(loop);
  CHECK(jobs.spawn(nap(log, "foo", 2s)));
  CHECK(jobs.spawn(nap(log, "bar", 1s)));
  CHECK(log.empty());
  loop.run();
  run(jobs.join());
  CHECK(log == journal{"bar ends at 1000", "foo ends at 2000"});
}

TEST_CASE(
    "spawn prefers the current scheduler to the scope's own, and with neither points to spawn_on") {
  scheduler home;
  async_scope jobs(home);
  scheduler* ran_on = nullptr;
  const auto job = [&]() -> task<> {
    ran_on = scheduler::current();
    co_return;
  };
  run([&]() -> task<> {
    jobs.spawn(job);
    co_await jobs.join();
    CHECK(ran_on == scheduler::current());
  });
  async_scope homeless;
  CHECK_CONTAINS(message_thrown_by([&] { homeless.spawn(job); }), "Use spawn_on");
}

TEST_CASE("spawn_on and spawn_future_on run the task on that scheduler's thread") {
  background other;
  async_scope jobs;
  std::thread::id plain;
  const auto where = []() -> task<std::thread::id> { co_return std::this_thread::get_id(); };
  jobs.spawn_on(other.loop, [&]() -> task<> { plain = co_await where(); });
  CHECK(run(jobs.spawn_future_on(other.loop, where)) == other.thread.get_id());
  run(jobs.join());
  CHECK(plain == other.thread.get_id());
}

TEST_CASE(
    "an exception from spawned work terminates, naming the task, the exception and the spawn "
    "site") {
  const bool with_future = GENERATE(false, true);
  const int line = __LINE__ + 4;
  const std::string words = last_words_of([&] {
    async_scope jobs("jobs");
    simulate([&]() -> task<> {
      if (!with_future) jobs.spawn("doomed", fail_after(1s, "boom"));
      if (with_future) co_await jobs.spawn_future("doomed", fail_after(1s, "boom"));
      co_await jobs.join();
    });
  });
  CHECK_CONTAINS(words, fmt::format("task doomed, spawned at async_scope_test.cpp:{}",
                                    line + (with_future ? 1 : 0)));
  CHECK_CONTAINS(words, "ended with an exception: boom");
}

TEST_CASE("work spawned through the raw token delivers its error to its future") {
  async_scope jobs;
  const auto caller = [&]() -> task<> {
    co_await jobs.get_token().spawn_future(fail_after(1s, "boom"));
  };
  CHECK_THROWS_WITH(simulate(caller), "boom");
  run(jobs.join());
}

TEST_CASE("join does not cancel, and waits for what is spawned while it waits") {
  journal log;
  async_scope jobs;
  const auto relay = [&]() -> task<> {
    co_await sleep_for(1s);
    CHECK(jobs.spawn(nap(log, "late", 2s)));
  };
  simulate([&]() -> task<> {
    jobs.spawn(relay);
    co_await when_all(jobs.join(), jobs.join());
    CHECK(elapsed() == 3000);
  });
  CHECK(log == journal{"late ends at 3000"});
}

TEST_CASE("a cancelled join still waits") {
  const duration delay = GENERATE(0s, 1s);
  journal log;
  async_scope jobs;
  const auto joiner = [&]() -> task<> {
    jobs.spawn(nap(log, "job", 5s));
    co_await jobs.join();
    log.push_back(fmt::format("joined at {}", elapsed()));
  };
  simulate_stopped_after(delay, joiner());
  CHECK(log == journal{"job ends at 5000", "joined at 5000"});
}

TEST_CASE("request_stop reaches the tasks inside, and later spawns too") {
  journal log;
  async_scope jobs;
  simulate([&]() -> task<> {
    jobs.spawn(nap_and_tidy(log, "early", 1h, 5s));
    co_await sleep_for(1s);
    jobs.request_stop();
    CHECK(jobs.spawn(nap(log, "late", 1h)));
    co_await jobs.join();
  });
  CHECK(log == journal{"late ends at 1000", "early ends at 6000"});
}

TEST_CASE("request_stop, and dropping a future, reach a task on another thread") {
  background other;
  async_scope jobs;
  shared_channel<int> signals(2);
  const auto sleeper = [&]() -> task<> {
    co_await signals.send(1);
    const auto slept = co_await as_result(sleep_for(1h));
    static_cast<void>(signals.try_send(slept.cancelled() ? 2 : 0));
  };
  auto handle = jobs.spawn_future_on(other.loop, sleeper);
  CHECK(signals.blocking_receive() == 1);
  SECTION("request_stop") {
    jobs.request_stop();
  }
  SECTION("dropping the future") {
    handle = {};
  }
  run(jobs.join());
  CHECK(signals.try_receive() == 2);
}

TEST_CASE(
    "after close or a completed join, a spawn is dropped unstarted, and its future ends as "
    "cancelled") {
  const bool by_joining = GENERATE(false, true);
  journal log;
  async_scope jobs;
  simulate([&]() -> task<> {
    jobs.spawn(nap(log, "before", 1s));
    if (by_joining) co_await jobs.join();
    if (!by_joining) jobs.close();
    CHECK_FALSE(jobs.spawn(nap(log, "after", 1s)));
    CHECK_FALSE(jobs.get_token().try_associate());
    auto refused = jobs.spawn_future(nap(log, "with a future", 1s));
    const outcome seen = co_await refused.wait();
    CHECK(seen == outcome::cancelled);
    const auto associated =
        co_await as_result(jobs.get_token().associate(nap(log, "associated", 1s)));
    CHECK(associated.cancelled());
    co_await jobs.join();
  });
  CHECK(log == journal{"before ends at 1000"});
}

TEST_CASE(
    "destroying a used scope that was not joined is a contract violation, and an unused one is "
    "not") {
  CHECK_CONTAINS(last_words_of([] {
                   async_scope jobs("jobs");
                   simulate([&]() -> task<> { co_await jobs.spawn_future(sleep_for(1s)); });
                 }),
                 "was destroyed without being joined");
  CHECK(last_words_of([] { const async_scope unused; }) == "it did not abort");
}

TEST_CASE("an association holds up the join until it is released") {
  static_assert(async_scope::max_associations > 1'000'000'000);
  async_scope jobs;
  const auto holder = [](association held) -> task<> {
    co_await sleep_for(2s);
    held.reset();
    co_await sleep_for(1s);
  };
  const auto joiner = [&]() -> task<long> {
    co_await jobs.join();
    co_return elapsed();
  };
  CHECK(std::get<1>(simulate(when_all(holder(jobs.get_token().try_associate()), joiner()))) ==
        2000);
}

TEST_CASE("associated work runs when it is awaited, and the scope's stop reaches it") {
  async_scope jobs;
  journal log;
  const auto stop_later = [&]() -> task<> {
    co_await sleep_for(1s);
    jobs.request_stop();
  };
  simulate([&]() -> task<> {
    auto work = jobs.get_token().associate(after(1s, 5));
    const int value = co_await work;
    CHECK(value == 5);
    const auto cut = co_await as_result(
        with_timeout(1s, jobs.get_token().associate(nap_and_tidy(log, "timed", 1h, 1s))));
    CHECK(cut.error() == std::errc::timed_out);
    CHECK(elapsed() == 3000);
    auto [stopped, none] =
        co_await when_all(as_result(jobs.get_token().associate(sleep_for(1h))), stop_later());
    CHECK(stopped.cancelled());
    co_await jobs.join();
  });
}

TEST_CASE(
    "a task's record comes from the call's allocator, then the scheduler's, then the default") {
  counting_resource of_call;
  counting_resource of_scheduler;
  scheduler with_one({.allocator = &of_scheduler});
  scheduler without;
  async_scope jobs;
  jobs.spawn_on(with_one, std::allocator_arg, &of_call, yield());
  CHECK(std::pair(of_call.live, of_scheduler.live) == std::pair(1, 0));
  jobs.spawn_on(with_one, yield());
  jobs.spawn_on(without, yield());
  CHECK(std::pair(of_call.live, of_scheduler.live) == std::pair(1, 1));
  with_one.run();
  without.run();
  run(jobs.join());
  CHECK(std::pair(of_call.live, of_scheduler.live) == std::pair(0, 0));
}

TEST_CASE("a task that joins its own scope is reported as a deadlock") {
  scheduler loop;
  async_scope jobs(loop, "jobs");
  jobs.spawn(jobs.join());
  CHECK_CONTAINS(message_thrown_by<deadlock_error>([&] { loop.run(); }),
                 "join on async_scope \"jobs\"");
  run(jobs.join());
}

TEST_CASE("a deadlock behind a join is reported once the other scheduler's work has ended") {
  background other;
  async_scope jobs;
  event never;
  const auto stuck = [&]() -> task<> {
    jobs.spawn(never.wait());
    jobs.spawn_on(other.loop, sleep_for(2ms));
    co_await jobs.join();
  };
  CHECK_THROWS_AS(run(stuck), deadlock_error);
}

TEST_CASE(
    "a scope may be destroyed the moment join returns, with its last task ending on another "
    "thread") {
  background other;
  int joined = 0;
  run([&]() -> task<> {
    for (; joined < 500; ++joined) {
      async_scope jobs;
      jobs.spawn_on(other.loop, yield());
      co_await jobs.join();
    }
  });
  CHECK(joined == 500);
}

TEST_CASE(
    "eight threads spawn, stop and close on one scope while it is joined and then destroyed") {
  std::array<background, 2> homes;
  for (unsigned round = 0; round < 40; ++round) {
    std::atomic<int> accepted = 0;
    std::atomic<int> begun = 0;
    std::atomic<int> ended = 0;
    auto jobs = std::make_unique<async_scope>(homes[0].loop);
    const auto act = [&, &scope = *jobs](std::minstd_rand& random) {
      scheduler& where = homes[random() % 2].loop;
      const auto choice = random() % 400;
      if (choice == 0) scope.request_stop();
      if (choice == 1) scope.close();
      if (choice % 3 == 0) accepted += scope.spawn(count_turns(begun, ended)) ? 1 : 0;
      if (choice % 3 == 1) accepted += scope.spawn_on(where, count_turns(begun, ended)) ? 1 : 0;
      if (choice % 3 == 2)
        static_cast<void>(scope.get_token().spawn_future_on(where, sleep_for(1h)));
    };
    std::vector<std::jthread> threads;
    threads.reserve(8);
    for (unsigned index = 0; index < 8; ++index) {
      // Each thread's association is all that keeps the scope alive for it. Half of them are
      // schedulers themselves, whose own spawns take no lock.
      threads.emplace_back([&, index, held = jobs->get_token().try_associate()]() mutable {
        std::minstd_rand random(round * 8 + index + 1);
        const auto as_task = [&]() -> task<> {
          for (int i = 0; i < 30; ++i) {
            act(random);
            co_await yield();
          }
        };
        for (int i = 0; held && index % 2 == 0 && i < 30; ++i) act(random);
        if (held && index % 2 == 1) run(as_task);
        held.reset();
      });
    }
    run(jobs->join());
    jobs.reset();
    CHECK(begun == accepted);
    CHECK(ended == accepted);
  }
}

TEST_CASE(
    "a stop that reaches a future's task first, on another thread, is still a stop to its waiter") {
  background other;
  async_scope jobs;
  bool was_cancelled = false;
  const auto waiter = [&]() -> task<> {
    auto sleeper = jobs.spawn_future_on(other.loop, sleep_for(1h));
    std::jthread([&] { jobs.request_stop(); }).join();
    while (!sleeper.is_ready()) std::this_thread::yield();
    try {
      co_await std::move(sleeper);
    } catch (const cancelled&) {
      was_cancelled = true;
    }
  };
  run([&]() -> task<> {
    jobs.spawn(waiter);
    co_await jobs.join();
  });
  CHECK(was_cancelled);
}

TEST_CASE(
    "an exception of a when_any's loser that nobody takes terminates, as any in an async_scope "
    "does") {
  const std::string words = last_words_of([] {
    async_scope jobs;
    simulate([&]() -> task<> {
      co_await when_any(jobs, after(1s, 1), fail_after(2s, "boom").named("loser"));
      co_await jobs.join();
    });
  });
  CHECK_CONTAINS(words, "task loser, spawned at async_scope_test.cpp");
}

}  // namespace orrery::testing
