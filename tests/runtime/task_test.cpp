// Tasks, the ready queue, and timers.
#include <algorithm>
#include <limits>
#include <memory>
#include <set>
#include <thread>

#include "support/providers.hpp"
#include "support/runtime.hpp"

namespace orrery::testing {
namespace {

task<> note(journal& log, std::string text) {
  log.push_back(std::move(text));
  co_return;
}

task<> take_turns(journal& log, std::string name, int turns) {
  for (int turn = 0; turn < turns; ++turn) {
    log.push_back(name);
    co_await yield();
  }
}

task<int> one() {
  co_return 1;
}

task<> descend(int levels, int& unwound) {
  const std::shared_ptr<int> counter(&unwound, [](int* count) { ++*count; });
  if (levels == 1) {
    co_await sleep_for(1h);
  } else {
    co_await descend(levels - 1, unwound);
  }
}

task<> nest_scopes(int levels, bool& reached_bottom) {
  if (levels == 0) {
    reached_bottom = true;
    co_await sleep_for(1h);
  } else {
    co_await with_scope([&](scope& /*inside*/) { return nest_scopes(levels - 1, reached_bottom); });
  }
}

journal order_under(std::uint64_t seed) {
  journal log;
  run(when_all(take_turns(log, "a", 3), take_turns(log, "b", 3), take_turns(log, "c", 3)),
      {.seed = seed});
  return log;
}

}  // namespace

TEST_CASE("calling a task function runs none of its body") {
  journal log;
  task<> prepared = note(log, "ran");
  CHECK(log.empty());
  run(std::move(prepared));
  CHECK(log == journal{"ran"});
}

TEST_CASE("a task dropped unstarted frees its arguments") {
  const auto argument = std::make_shared<int>();
  {
    const auto unstarted = after(1s, argument);
    CHECK(argument.use_count() == 2);
  }
  CHECK(argument.use_count() == 1);
}

TEST_CASE("awaiting a child runs it at once, before any other ready task") {
  journal log;
  const auto parent = [&]() -> task<> {
    co_await note(log, "child");
    log.emplace_back("parent");
  };
  run(when_all(parent(), note(log, "other")));
  CHECK(log == journal{"child", "parent", "other"});
}

TEST_CASE("awaiting a child gives its value, which may be move-only, or its exception") {
  simulate([]() -> task<> {
    const std::unique_ptr<int> value = co_await after(1s, std::make_unique<int>(7));
    CHECK(*value == 7);
    const int sum = co_await after(1s, 10) + co_await after(1s, 5);
    CHECK(sum == 15);
  });
  const auto parent = []() -> task<> { co_await fail_after(1s, "boom"); };
  CHECK_THROWS_WITH(simulate(parent), "boom");
}

TEST_CASE("a task that is awaited twice is refused, with the line") {
  const auto twice = []() -> task<> {
    task<int> once = one();
    co_await once;
    co_await once;
  };
  CHECK_CONTAINS(message_thrown_by([&] { run(twice); }), "task_test.cpp:");
  CHECK_CONTAINS(message_thrown_by([&] { run(twice); }), "already been awaited");
}

TEST_CASE("ready tasks run in the order they became ready") {
  journal log;
  run(when_all(take_turns(log, "a", 2), take_turns(log, "b", 3), take_turns(log, "c", 1)));
  CHECK(log == journal{"a", "b", "c", "a", "b", "b"});
}

TEST_CASE("started tasks and posted functions share one order") {
  journal log;
  scheduler loop;
  note(log, "first").start(loop);
  loop.post([&] { log.emplace_back("second"); });
  loop.post([&] { return note(log, "third"); });
  CHECK(log.empty());
  loop.run();
  CHECK(log == journal{"first", "second", "third"});
}

TEST_CASE("a seed picks among the ready tasks, the same way every time") {
  std::set<journal> orders;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const journal order = order_under(seed);
    CHECK(order == order_under(seed));
    CHECK(std::ranges::count(order, "b") == 3);
    orders.insert(order);
  }
  CHECK(orders.size() > 10);
}

TEST_CASE("a ready operation goes on without suspending, up to a budget") {
  event open;
  int passed = 0;
  int passed_before_the_other_ran = 0;
  const auto pass = [&]() -> task<> {
    open.set();
    for (; passed < 10'000; ++passed) co_await open.wait();
  };
  const auto other = [&]() -> task<> {
    passed_before_the_other_ran = passed;
    co_return;
  };
  run(when_all(pass(), other()));
  CHECK(passed_before_the_other_ran == 127);
}

TEST_CASE("neither a loop of ready operations nor a loop of yields starves a timer") {
  const clock kind = GENERATE(clock::real, clock::simulated);
  const bool yields = GENERATE(false, true);
  event open;
  bool has_fired = false;
  const auto spin = [&]() -> task<> {
    open.set();
    while (!has_fired && yields) co_await yield();
    while (!has_fired) co_await open.wait();
  };
  const auto fire = [&]() -> task<> {
    co_await sleep_for(1ms);
    has_fired = true;
  };
  run(when_all(spin(), fire()), {.clock = kind});
  CHECK(has_fired);
}

TEST_CASE("a loop of yields does not starve a descriptor") {
  const pipe_ends pipe;
  const auto spin = [&]() -> task<> {
    CHECK(pipe.write_byte());
    for (;;) co_await yield();
  };
  CHECK(run(race(ready_for(pipe.reading, readiness::readable), spin())).index == 0);
}

TEST_CASE("a million awaits in a row use no more stack than one") {
  CHECK(run([]() -> task<int> {
          int sum = 0;
          while (sum < 1'000'000) sum += co_await one();
          co_return sum;
        }) == 1'000'000);
}

TEST_CASE("a chain of awaits 100,000 deep is cancelled, and every frame unwinds") {
  int unwound = 0;
  simulate_stopped_after(1s, descend(100'000, unwound));
  CHECK(unwound == 100'000);
}

TEST_CASE("a stop goes down through 20,000 nested scopes") {
  bool reached_bottom = false;
  const auto timed = [&] { simulate(with_timeout(1s, nest_scopes(20'000, reached_bottom))); };
  CHECK(code_thrown_by(timed) == std::errc::timed_out);
  CHECK(reached_bottom);
}

TEST_CASE("timers never fire early on the real clock") {
  run([]() -> task<> {
    for (const duration length : {duration(0), duration(1), duration(50us), duration(1500us)}) {
      const time_point began = std::chrono::steady_clock::now();
      co_await sleep_for(length);
      CHECK(std::chrono::steady_clock::now() - began >= length);
    }
  });
}

TEST_CASE("timers fire by deadline, and equal deadlines in starting order") {
  std::vector<std::pair<int, int>> fired;
  const auto sleeper = [&](int length, int index) -> task<> {
    co_await sleep_until(time_point(std::chrono::seconds(length)));
    fired.emplace_back(length, index);
  };
  std::vector<task<>> sleepers;
  sleepers.reserve(200);
  for (int index = 0; index < 200; ++index) sleepers.push_back(sleeper(index * 7 % 5, index));
  simulate(when_all(sleepers));
  CHECK(fired.size() == 200);
  CHECK(std::ranges::is_sorted(fired));
}

TEST_CASE("huge durations saturate, and fractions round up") {
  using seconds = std::chrono::duration<double>;
  simulate([]() -> task<> {
    co_await sleep_for(1s);
    const auto first =
        co_await race(sleep_for(std::chrono::hours::max()), sleep_for(duration::max()),
                      sleep_for(seconds(std::numeric_limits<double>::infinity())),
                      sleep_until(time_point::max()), sleep_for(24h));
    CHECK(first.index == 4);
    const time_point before = now();
    co_await sleep_for(std::chrono::hours::min());
    CHECK(now() == before);
    co_await sleep_for(seconds(0.4e-9));
    CHECK(now() == before + 1ns);
  });
}

TEST_CASE("a timer counts from when it starts, not from when it was described") {
  simulate([]() -> task<> {
    timer later = sleep_for(1s);
    co_await sleep_for(5s);
    co_await later;
    CHECK(elapsed() == 6000);
  });
}

TEST_CASE("simulated time stands still while any task is ready") {
  const auto busy = []() -> task<long> {
    for (int i = 0; i < 1000; ++i) co_await yield();
    co_return elapsed();
  };
  CHECK(std::get<0>(simulate(when_all(busy(), sleep_for(1s)))) == 0);
}

TEST_CASE("run() returns when no work is left, and can be called again") {
  journal log;
  scheduler loop(simulated);
  loop.run();
  nap(log, "a", 2s).start(loop);
  loop.run();
  nap(log, "b", 1s).start(loop);
  loop.run();
  CHECK(log == journal{"a ends at 2000", "b ends at 3000"});
}

TEST_CASE("an exception from a root task cancels and drains the rest, then leaves through run()") {
  journal log;
  scheduler loop(simulated);
  nap_and_tidy(log, "other", 1h, 2s).start(loop);
  fail_after(1s, "boom").start(loop);
  CHECK_THROWS_WITH(loop.run(), "boom");
  CHECK(log == journal{"other ends at 3000"});
}

TEST_CASE("run() inside a task is refused") {
  const auto nested = []() -> task<> { co_return run(sleep_for(1s)); };
  CHECK_CONTAINS(message_thrown_by([&] { run(nested); }), "Use co_await instead");
}

TEST_CASE(
    "a deadlock is drained, through shields too, and then reported with who waits for what, and "
    "where") {
  journal log;
  channel<int> inbox("inbox", 1);
  event never("never");
  const auto stubborn = [&]() -> task<> {
    const farewell goodbye(log, "stubborn");
    co_await shield(never.wait());
  };
  const auto listen = [&]() -> task<> { co_await inbox.receive(); };
  const int line = __LINE__ - 1;
  const std::string report = message_thrown_by<deadlock_error>(
      [&] { simulate(when_all(stubborn().named("stubborn"), listen().named("listener"))); });
  CHECK(log == journal{"stubborn ends at 0"});
  CHECK_CONTAINS(
      report,
      fmt::format("listener waits at task_test.cpp:{}: receive on channel \"inbox\"", line));
  CHECK_CONTAINS(report, "shield of wait on event \"never\"");
}

TEST_CASE("clean-up that deadlocks again is cancelled again") {
  event never;
  int attempts = 0;
  const auto persistent = [&]() -> task<> {
    for (; attempts < 3; ++attempts) static_cast<void>(co_await as_result(shield(never.wait())));
  };
  CHECK_THROWS_AS(simulate(persistent), deadlock_error);
  CHECK(attempts == 3);
}

TEST_CASE("a pending timer is no deadlock") {
  event later;
  const auto set_later = [&]() -> task<> {
    co_await sleep_for(1h);
    later.set();
  };
  CHECK_NOTHROW(simulate(when_all(later.wait(), set_later())));
}

TEST_CASE("a deadlock names a wait on a set, and an exception that was waiting in a future") {
  channel<int> inbox(0);
  const auto body = [&](scope& inside) -> task<> {
    auto producer = inside.spawn_future(fail_after(1s, "the cause"));
    completion_set<1> set("pending");
    auto receiving = set.start(inbox.receive());
    co_await set.wait_some();
  };
  const std::string report = message_thrown_by<deadlock_error>([&] { simulate(with_scope(body)); });
  CHECK_CONTAINS(report, "wait_some on completion set \"pending\"");
  CHECK_CONTAINS(report, "the cause");
}

TEST_CASE("a loop of zero timeouts does not freeze the simulated clock") {
  event later;
  const auto poll = [&]() -> task<> {
    while (!later.is_set()) static_cast<void>(co_await as_result(with_timeout(0s, later.wait())));
  };
  const auto set_later = [&]() -> task<long> {
    co_await sleep_for(1s);
    later.set();
    co_return elapsed();
  };
  CHECK(std::get<1>(simulate(when_all(poll(), set_later()))) == 1000);
}

TEST_CASE("simulated time jumps neither past a ready descriptor nor to the end of time") {
  const pipe_ends pipe;
  REQUIRE(pipe.write_byte());
  CHECK(simulate(race(sleep_for(1s), ready_for(pipe.reading, readiness::readable))).index == 1);
  shared_channel<int> inbox(0);
  const std::jthread sender([&] {
    std::this_thread::sleep_for(2ms);
    inbox.blocking_send(4);
  });
  CHECK(simulate(with_timeout(duration::max(), inbox.receive())) == 4);
}

}  // namespace orrery::testing
