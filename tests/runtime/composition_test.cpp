// when_all, when_any, race, with_timeout, with_stop and as_result.
#include <memory>

#include "support/runtime.hpp"

namespace orrery::testing {

TEST_CASE("when_all runs tasks and operations together, and gives a tuple") {
  simulate([]() -> task<> {
    const auto [number, none, owned] =
        co_await when_all(after(3s, 1), sleep_for(2s), after(1s, std::make_unique<int>(2)));
    CHECK(number == 1);
    CHECK(*owned == 2);
    CHECK(elapsed() == 3000);
  });
}

TEST_CASE(
    "when_all of a range gives the values in the range's order, and an empty one ends at once") {
  std::vector<task<int>> work;
  CHECK(simulate(when_all(work)).empty());
  for (const int seconds : {3, 1, 2}) work.push_back(after(std::chrono::seconds(seconds), seconds));
  CHECK(simulate(when_all(std::move(work))) == std::vector{3, 1, 2});
}

TEST_CASE("on a failure when_all stops the others, waits for them, and rethrows the first") {
  journal log;
  CHECK_THROWS_WITH(simulate(when_all(fail_after(2s, "never"), nap_and_tidy(log, "slow", 1h, 5s),
                                      fail_after(1s, "first"))),
                    "first");
  CHECK(log == journal{"slow ends at 6000"});
}

TEST_CASE("a permit that a failed when_all had taken goes back") {
  semaphore permits(1);
  CHECK_THROWS_WITH(simulate(when_all(permits.acquire(), fail_after(1s, "boom"))), "boom");
  CHECK(permits.available() == 1);
}

TEST_CASE("when_any gives the first to end, and a way to await each loser") {
  simulate(with_scope([](scope& inside) -> task<> {
    auto first = co_await when_any(inside, after(3s, std::string("slow")), after(1s, 7),
                                   fail_after(2s, "boom"));
    CHECK(elapsed() == 1000);
    CHECK(first.index == 1);
    CHECK(first.get<1>() == 7);
    CHECK_FALSE(first.get<0>());
    CHECK_THROWS_AS(first.loser<1>(), usage_error);
    const auto failure = co_await as_result(first.loser<2>());
    CHECK(failure.message() == "boom");
    const std::string slow = co_await first.loser<0>();
    CHECK(slow == "slow");
  }));
}

TEST_CASE("the losers of when_any run on in their scope, also when the result is dropped") {
  journal log;
  SECTION("a scope") {
    simulate(with_scope([&](scope& inside) -> task<> {
      co_await when_any(inside, nap(log, "loser", 3s), nap(log, "winner", 1s));
    }));
  }
  SECTION("an async_scope") {
    async_scope jobs;
    simulate([&]() -> task<> {
      co_await when_any(jobs, nap(log, "loser", 3s), nap(log, "winner", 1s));
      co_await jobs.join();
    });
  }
  CHECK(log == journal{"winner ends at 1000", "loser ends at 3000"});
}

TEST_CASE("the result of when_any holds a winner's failure, and a loser's goes to the scope") {
  const auto body = [](scope& inside) -> task<> {
    auto first = co_await when_any(inside, fail_after(1s, "winner"), fail_after(2s, "loser"));
    CHECK_THROWS_WITH(first.get<0>(), "winner");
  };
  CHECK_THROWS_WITH(simulate(with_scope(body)), "loser");
}

TEST_CASE("a when_any that is cancelled with no winner stops its tasks") {
  journal log;
  simulate(with_scope([&](scope& inside) -> task<> {
    static_cast<void>(co_await as_result(with_timeout(1s, when_any(inside, nap(log, "only", 1h)))));
  }));
  CHECK(log == journal{"only ends at 1000"});
}

TEST_CASE("race gives the first to end, and cancels and drains the losers") {
  journal log;
  auto first =
      simulate(race(nap(log, "loser", 1h), after(1s, std::make_unique<int>(5)), sleep_for(2s)));
  CHECK(first.index == 1);
  CHECK(**first.get<1>() == 5);
  CHECK_FALSE(first.get<0>());
  CHECK_FALSE(first.get<2>());
  CHECK(log == journal{"loser ends at 1000"});
}

TEST_CASE("race keeps a value that a loser got all the same") {
  auto first = simulate(race(after(1s, 1), shield(after(2s, 2))));
  CHECK(first.index == 0);
  CHECK(first.get<0>() == 1);
  CHECK(first.get<1>() == 2);
}

TEST_CASE(
    "a race's failure is thrown from the co_await if no branch has a value, and otherwise from "
    "get") {
  CHECK_THROWS_WITH(simulate(race(after(2s, 1), fail_after(1s, "boom"))), "boom");
  auto first = simulate(race(shield(after(2s, 1)), fail_after(1s, "boom")));
  CHECK(first.index == 1);
  CHECK(first.get<0>() == 1);
  CHECK_THROWS_WITH(first.get<1>(), "boom");
}

TEST_CASE("with_timeout gives the value of work that is in time, and leaves no timer behind") {
  scheduler loop(simulated);
  const auto timed = []() -> task<> {
    const int value = co_await with_timeout(1h, after(1s, 3));
    CHECK(value == 3);
  };
  timed().start(loop);
  loop.run();
  loop.post([] { CHECK(elapsed() == 1000); });
  loop.run();
}

TEST_CASE("with_timeout gives the work's own failure, at once") {
  simulate([]() -> task<> {
    const auto failed = co_await as_result(with_timeout(1h, fail_after(1s, "boom")));
    CHECK(failed.message() == "boom");
    CHECK(elapsed() == 1000);
  });
}

TEST_CASE("with_timeout and with_deadline give timed_out, and the task goes on") {
  simulate([]() -> task<> {
    const auto of_task = co_await as_result(with_timeout(1s, after(1h, 1)));
    const auto of_operation = co_await as_result(with_deadline(time_point(5s), sleep_for(1h)));
    CHECK(of_task.error() == std::errc::timed_out);
    CHECK(of_operation.error() == std::errc::timed_out);
    CHECK(elapsed() == 5000);
  });
}

TEST_CASE("a value that comes during a timeout's drain is delivered") {
  CHECK(simulate(with_timeout(1s, shield(after(2s, 8)))) == 8);
}

TEST_CASE("of two nested timeouts, the one that ran out is the one that throws") {
  const auto inner = [](duration limit) -> task<bool> {
    const auto timed = co_await as_result(with_timeout(limit, sleep_for(1h)));
    co_return timed.error() == std::errc::timed_out;
  };
  CHECK(simulate(with_timeout(2s, inner(1s))));
  CHECK_FALSE(simulate(with_timeout(2s, inner(3s))));
}

TEST_CASE("a zero timeout is one poll") {
  const clock kind = GENERATE(clock::real, clock::simulated);
  channel<int> inbox(2);
  const auto receive = [&]() -> task<int> { co_return co_await inbox.receive(); };
  REQUIRE((inbox.try_send(1) && inbox.try_send(2)));
  CHECK(run(with_timeout(0s, inbox.receive()), {.clock = kind}) == 1);
  CHECK(run(with_timeout(0s, receive()), {.clock = kind}) == 2);
  CHECK(code_thrown_by([&] { run(with_timeout(0s, inbox.receive()), {.clock = kind}); }) ==
        std::errc::timed_out);
}

TEST_CASE("a timeout around an operation is still one operation, in one slot") {
  channel<int> inbox(1);
  simulate([&]() -> task<> {
    completion_set<1> set;
    auto timed = set.start(with_timeout(1s, inbox.receive()));
    const batch ended = co_await set.wait_some();
    CHECK(ended.size() == 1);
    CHECK(code_thrown_by([&] { timed.finish(); }) == std::errc::timed_out);
  });
}

TEST_CASE("with_stop cancels the work when its token fires, and not the task that awaits it") {
  journal log;
  std::stop_source source;
  const auto stop_later = [&]() -> task<> {
    co_await sleep_for(1s);
    source.request_stop();
  };
  const auto caller = [&]() -> task<> {
    const int in_time = co_await with_stop(source.get_token(), after(500ms, 1));
    CHECK(in_time == 1);
    auto stopped =
        co_await as_result(with_stop(source.get_token(), nap_and_tidy(log, "work", 1h, 1s)));
    CHECK(code_thrown_by([&] { stopped.value(); }) == std::errc::operation_canceled);
    const auto too_late = co_await as_result(with_stop(source.get_token(), sleep_for(1h)));
    CHECK(too_late.cancelled());
    co_await nap(log, "caller", 1s);
  };
  simulate(when_all(caller(), stop_later()));
  CHECK(log == journal{"work ends at 2000", "caller ends at 3000"});
}

TEST_CASE("as_result never throws, and its value() throws what awaiting would have") {
  const auto collector = []() -> task<> {
    auto value = co_await as_result(after(100ms, 4));
    CHECK(value.value() == 4);
    auto failure = co_await as_result(fail_after<int>(100ms, "boom"));
    CHECK(failure.outcome() == outcome::failed);
    CHECK_THROWS_WITH(failure.value(), "boom");
    auto stopped = co_await as_result(after(1h, 1));
    CHECK(stopped.cancelled());
    CHECK_THROWS_AS(stopped.value(), cancelled);
  };
  simulate_stopped_after(1s, collector());
}

TEST_CASE("as_result keeps one branch's failure from stopping the others") {
  auto [failure, value] = simulate(when_all(as_result(fail_after(1s, "boom")), after(2s, 2)));
  CHECK(failure.message() == "boom");
  CHECK(value == 2);
}

TEST_CASE("a loop of when_all over nothing can be cancelled") {
  const auto spin = []() -> task<> {
    for (;;) co_await when_all(std::vector<timer>{});
  };
  CHECK(run(race(spin(), yield())).index == 1);
}

}  // namespace orrery::testing
