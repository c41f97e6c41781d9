// How a stop request reaches a task, and what it can't take away.
#include <type_traits>

#include "support/runtime.hpp"

namespace orrery::testing {

static_assert(!std::is_base_of_v<std::exception, cancelled>);

TEST_CASE("a stop reaches a task at the wait it is in") {
  journal log;
  simulate_stopped_after(1s, nap(log, "sleeper", 1h));
  CHECK(log == journal{"sleeper ends at 1000"});
}

TEST_CASE("a stop that comes between two waits is thrown at the next one") {
  journal log;
  event go;
  const auto worker = [&]() -> task<> {
    co_await go.wait();
    log.emplace_back("between");
    co_await sleep_for(1s);
    log.emplace_back("after");
  };
  simulate(with_scope([&](scope& inside) -> task<> {
    inside.spawn(worker);
    co_await yield();
    go.set();
    inside.request_stop();
  }));
  CHECK(log == journal{"between"});
}

TEST_CASE("a stop stays in force at every later wait, except inside a shield") {
  int thrown = 0;
  long shielded_until = 0;
  const auto stubborn = [&]() -> task<> {
    for (int attempt = 0; attempt < 2; ++attempt) {
      try {
        co_await sleep_for(1h);
      } catch (const cancelled&) {
        ++thrown;
      }
    }
    co_await shield(after(2s, 0));
    shielded_until = elapsed();
    try {
      co_await yield();
    } catch (const cancelled&) {
      ++thrown;
    }
  };
  simulate_stopped_after(1s, stubborn());
  CHECK(thrown == 3);
  CHECK(shielded_until == 3000);
}

TEST_CASE("a stop that comes during a shield waits for it") {
  journal log;
  const auto careful = [&]() -> task<> {
    co_await shield(nap(log, "shielded", 5s));
    co_await nap(log, "next", 1h);
  };
  simulate_stopped_after(1s, careful());
  CHECK(log == journal{"shielded ends at 5000", "next ends at 5000"});
}

TEST_CASE("a timeout works inside a shield") {
  std::error_code code;
  journal log;
  const auto tidy = [&]() -> task<> {
    code = (co_await as_result(shield(with_timeout(2s, nap(log, "clean-up", 1h))))).error();
  };
  simulate_stopped_after(0s, tidy());
  CHECK(code == std::errc::timed_out);
  CHECK(log == journal{"clean-up ends at 2000"});
}

TEST_CASE("a stop is checked before an operation's first step, even one that is ready") {
  channel<int> inbox(1);
  REQUIRE(inbox.try_send(5));
  bool received = false;
  const auto greedy = [&]() -> task<> {
    co_await inbox.receive();
    received = true;
  };
  simulate_stopped_after(0s, greedy());
  CHECK_FALSE(received);
  CHECK(inbox.try_receive() == 5);
}

TEST_CASE("a task whose operations are always ready can be cancelled") {
  const bool through_a_set = GENERATE(false, true);
  event open;
  const auto spin = [&]() -> task<> {
    open.set();
    completion_set<1> set;
    while (!through_a_set) co_await open.wait();
    for (;;) {
      auto wait = set.start(open.wait());
      co_await set.wait_some();
      wait.consume();
    }
  };
  CHECK(run(race(spin(), yield())).index == 1);
}

TEST_CASE("awaiting a child task is not itself a check") {
  int value = 0;
  const auto child = []() -> task<int> { co_return 3; };
  const auto parent = [&]() -> task<> { value = co_await child(); };
  simulate_stopped_after(0s, parent());
  CHECK(value == 3);
}

TEST_CASE("a handler for std::exception does not swallow a cancellation") {
  bool went_on = false;
  const auto guarded = [&]() -> task<> {
    try {
      co_await sleep_for(1h);
    } catch (const std::exception&) {
      FAIL("it was caught");
    }
    went_on = true;
  };
  simulate_stopped_after(1s, guarded());
  CHECK_FALSE(went_on);
}

TEST_CASE("any other cancelled outcome is collected as operation_canceled") {
  SECTION("after cancel(), even in a task that has since been told to stop") {
    std::error_code code;
    const auto canceller = [&]() -> task<> {
      completion_set<1> set;
      auto alarm = set.start(sleep_for(1h));
      alarm.cancel();
      static_cast<void>(co_await as_result(sleep_for(1h)));
      code = code_thrown_by([&] { alarm.finish(); });
    };
    simulate_stopped_after(1s, canceller());
    CHECK(code == std::errc::operation_canceled);
  }
  SECTION("from a future") {
    async_scope jobs;
    const auto collector = [&]() -> task<> {
      auto answer = jobs.spawn_future(after(1h, 1));
      jobs.request_stop();
      co_await std::move(answer);
    };
    CHECK(code_thrown_by([&] { simulate(collector); }) == std::errc::operation_canceled);
    run(jobs.join());
  }
}

TEST_CASE("a result beats a cancellation: a message or a permit that was taken is delivered") {
  channel<int> inbox(0);
  semaphore permits(0);
  journal log;
  const auto receive = [&]() -> task<> {
    const int message = co_await inbox.receive();
    log.push_back(fmt::format("message {}", message));
    co_await yield();
    log.emplace_back("the stop was lost");
  };
  const auto acquire = [&]() -> task<> {
    co_await permits.acquire();
    log.emplace_back("permit");
  };
  simulate(with_scope([&](scope& inside) -> task<> {
    inside.spawn(receive);
    inside.spawn(acquire);
    co_await yield();
    CHECK(inbox.try_send(9));
    permits.release();
    inside.request_stop();
  }));
  CHECK(log == journal{"message 9", "permit"});
  CHECK(permits.available() == 0);
}

TEST_CASE(
    "a stop never comes between an effect and its delivery, not even when the budget runs out") {
  channel<int> inbox(1000);
  for (int i = 0; i < 1000; ++i) REQUIRE(inbox.try_send(i));
  std::size_t received = 0;
  const auto greedy = [&]() -> task<> {
    for (;; ++received) co_await inbox.receive();
  };
  static_cast<void>(run(race(greedy(), []() -> task<> { co_return; }())));
  CHECK(received == 128);
  CHECK(inbox.size() == 1000 - 128);
}

TEST_CASE(
    "with_scope, when_all, race and with_timeout return only after what they cancelled has "
    "unwound") {
  journal log;
  const auto slow = [&] { return nap_and_tidy(log, "slow", 1h, 2s); };
  const auto returns_at = [](auto work) -> task<long> {
    static_cast<void>(co_await as_result(std::move(work)));
    co_return elapsed();
  };
  const auto stop_it = [&](scope& inside) -> task<> {
    inside.spawn(slow());
    co_await sleep_for(1s);
    inside.request_stop();
  };
  CHECK(simulate(returns_at(with_scope(stop_it))) == 3000);
  CHECK(simulate(returns_at(when_all(slow(), fail_after(1s, "boom")))) == 3000);
  CHECK(simulate(returns_at(race(slow(), sleep_for(1s)))) == 3000);
  CHECK(simulate(returns_at(with_timeout(1s, slow()))) == 3000);
  CHECK(log == journal(4, "slow ends at 3000"));
}

TEST_CASE("a task can ask whether it has been told to stop, and get a stop token") {
  journal log;
  const auto inside_shield = []() -> task<bool> { co_return this_task::stop_requested(); };
  const auto curious = [&]() -> task<> {
    const std::stop_callback callback(this_task::stop_token(),
                                      [&] { log.push_back(fmt::format("told at {}", elapsed())); });
    CHECK_FALSE(this_task::stop_requested());
    static_cast<void>(co_await as_result(sleep_for(1h)));
    CHECK(this_task::stop_requested());
    CHECK(this_task::stop_token().stop_requested());
    const bool shielded_work_knows = co_await shield(inside_shield());
    CHECK_FALSE(shielded_work_knows);
  };
  simulate_stopped_after(1s, curious());
  CHECK(log == journal{"told at 1000"});
  CHECK_THROWS_AS(this_task::stop_requested(), usage_error);
}

}  // namespace orrery::testing
