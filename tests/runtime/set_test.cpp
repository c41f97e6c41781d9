// Completion sets: slots, waits, collection, and cancellation.
#include <memory>
#include <thread>

#include "support/runtime.hpp"

namespace orrery::testing {
namespace {

using slots = std::vector<std::size_t>;

slots slots_of(const batch& ended) {
  slots all;
  for (const completion each : ended) all.push_back(each.slot);
  return all;
}

auto failing_after(duration length) {
  return with_timeout(length, sleep_for(1000h));
}

}  // namespace

TEST_CASE("start never suspends, and takes one step at once") {
  channel<int> inbox(1);
  simulate([&]() -> task<> {
    completion_set<2> set;
    auto sent = set.start(inbox.send(4));
    CHECK(sent.is_terminal());
    CHECK(inbox.size() == 1);
    auto alarm = set.start(sleep_for(1s));
    CHECK(alarm.is_active());
    CHECK(alarm.outcome() == outcome::pending);
    CHECK(std::pair(set.size(), set.active()) == std::pair<std::size_t, std::size_t>(2, 1));
    co_return;
  });
}

TEST_CASE("on a full set start throws capacity_error, and nothing has been moved or started") {
  channel<std::unique_ptr<int>> outbox(1);
  simulate(with_scope([&](scope& inside) -> task<> {
    completion_set<1> set("replicas");
    auto forgotten = set.start(sleep_for(1s));
    co_await set.wait_some();
    auto value = std::make_unique<int>(1);
    const std::string message = message_thrown_by<capacity_error>(
        [&] { static_cast<void>(set.start(outbox.send(std::move(value)))); });
    CHECK_CONTAINS(message, "completion set \"replicas\" (set_test.cpp:");
    CHECK_CONTAINS(message, "finish() was never called on it");
    CHECK(value != nullptr);
    CHECK(outbox.size() == 0);
    auto answer = inside.spawn_future(sleep_for(1s));
    CHECK_THROWS_AS(set.start(std::move(answer)), capacity_error);
    CHECK(answer);
  }));
}

TEST_CASE("a set of 64 slots can be filled") {
  simulate([]() -> task<> {
    completion_set<64> set;
    std::array<started<timer>, 64> timers;
    for (auto& each : timers) set.start(each, sleep_for(1s));
    CHECK_THROWS_AS(set.start(sleep_for(1s)), capacity_error);
    const batch all = co_await set.wait_all();
    CHECK(all.successes() == 64);
    CHECK(all.contains(timers.back()));
  });
}

TEST_CASE("a task or an offload enters a set through a future") {
  simulate(with_scope([](scope& inside) -> task<> {
    completion_set<3> set;
    auto handle = inside.spawn_future(after(1s, 6));
    auto observed = set.start(handle.wait());
    auto taken = set.start(std::move(handle));
    auto offloaded = set.start(inside.spawn_future(offload([] { return 7; })));
    co_await set.wait_all();
    CHECK(observed.finish() == outcome::succeeded);
    CHECK(taken.finish() * offloaded.finish() == 42);
  }));
}

TEST_CASE("cancel() ends a timer, a channel or a lock operation before it returns") {
  channel<int> inbox(0);
  shared_channel<int> shared(0);
  mutex lock;
  simulate([&]() -> task<> {
    const auto held = co_await lock.lock();
    completion_set<1> set;
    const auto check = [&](auto description) {
      auto waiting = set.start(std::move(description));
      CHECK(waiting.is_active());
      waiting.cancel();
      CHECK(waiting.outcome() == outcome::cancelled);
    };
    check(sleep_for(1s));
    check(inbox.receive());
    check(inbox.send(1));
    check(shared.receive());
    check(lock.lock());
    check(with_timeout(1s, inbox.receive()));
  });
}

TEST_CASE("finish on an active operation is refused, and leaves it active") {
  simulate([]() -> task<> {
    completion_set<1> set;
    auto alarm = set.start(sleep_for(1s));
    CHECK_CONTAINS(message_thrown_by([&] { alarm.finish(); }), "still active");
    CHECK_THROWS_AS(alarm.consume(), usage_error);
    co_await set.wait_some();
    CHECK_NOTHROW(alarm.finish());
  });
}

TEST_CASE("a result is kept until finish or consume, either of which frees the slot, once") {
  channel<int> inbox(1);
  REQUIRE(inbox.try_send(3));
  simulate([&]() -> task<> {
    completion_set<3> set;
    auto value = set.start(inbox.receive());
    auto failure = set.start(failing_after(1s));
    auto unwanted = set.start(sleep_for(1s));
    co_await sleep_for(1h);
    CHECK(set.size() == 3);
    CHECK(value.finish() == 3);
    CHECK(code_thrown_by([&] { failure.finish(); }) == std::errc::timed_out);
    unwanted.consume();
    CHECK(set.empty());
    CHECK_THROWS_AS(value.finish(), usage_error);
    CHECK_THROWS_AS(failure.consume(), usage_error);
    CHECK_THROWS_AS(unwanted.finish(), usage_error);
  });
}

TEST_CASE("a holder is used again once it is empty, and each use has a new generation") {
  simulate([]() -> task<> {
    completion_set<2> set;
    started<timer> alarm;
    set.start(alarm, sleep_for(1s));
    CHECK_CONTAINS(message_thrown_by([&] { set.start(alarm, sleep_for(1s)); }),
                   "still holds the timer");
    const operation_ref old = alarm;
    const batch old_batch = co_await set.wait_some();
    CHECK(old_batch.contains(alarm));
    alarm.finish();
    set.start(alarm, sleep_until(now() + 1s));
    CHECK(alarm.slot() == old.slot);
    CHECK(alarm.ref().generation == old.generation + 1);
    CHECK_FALSE(old_batch.contains(alarm));
    CHECK_CONTAINS(message_thrown_by([&] { static_cast<void>(gate::all(old)); }), "stale");
  });
}

TEST_CASE("a wait returns every completion not yet reported, in slot order, each once") {
  simulate([]() -> task<> {
    completion_set<4> set;
    auto third = set.start(sleep_for(3s));
    auto last = set.start(sleep_for(9s));
    auto second = set.start(sleep_for(2s));
    auto first = set.start(sleep_for(1s));
    co_await sleep_for(5s);
    const batch early = co_await set.wait_some();
    CHECK(slots_of(early) == slots{0, 2, 3});
    const batch late = co_await set.wait_some();
    CHECK(slots_of(late) == slots{1});
    CHECK(elapsed() == 9000);
  });
}

TEST_CASE("each wait returns as soon as its threshold is met, and failures are no successes") {
  const auto time_of = [](auto wait) {
    return simulate([&]() -> task<std::pair<long, std::size_t>> {
      completion_set<5> set;
      auto cancelled_one = set.start(sleep_for(1h));
      cancelled_one.cancel();
      auto failure = set.start(failing_after(1s));
      auto first = set.start(sleep_for(2s));
      auto second = set.start(sleep_for(3s));
      auto third = set.start(sleep_for(4s));
      const batch ended = co_await wait(set);
      CHECK(*ended.begin() == completion{0, outcome::cancelled});
      co_return std::pair(elapsed(), ended.size());
    });
  };
  using at = std::pair<long, std::size_t>;
  CHECK(time_of([](auto& set) { return set.wait_some(); }) == at(0, 1));
  CHECK(time_of([](auto& set) { return set.wait_some(2); }) == at(1000, 2));
  CHECK(time_of([](auto& set) { return set.wait_at_least(3); }) == at(2000, 3));
  CHECK(time_of([](auto& set) { return set.wait_for_success(); }) == at(2000, 3));
  CHECK(time_of([](auto& set) { return set.wait_for_successes(2); }) == at(3000, 4));
  CHECK(time_of([](auto& set) { return set.wait_all(); }) == at(4000, 5));
  // And as soon as it has become impossible.
  CHECK(time_of([](auto& set) { return set.wait_for_successes(4); }) == at(1000, 2));
  CHECK(time_of([](auto& set) { return set.wait_at_least(6); }) == at(0, 1));
}

TEST_CASE("no wait hangs on an empty set") {
  completion_set<1> set;
  CHECK(run(set.wait_some()).empty());
  CHECK(run(set.wait_for_success()).empty());
  CHECK(run(set.wait_all()).empty());
  CHECK(run(set.drain()).empty());
}

TEST_CASE("a task cancelled while it waits on a set cancels the set's operations") {
  outcome seen = outcome::pending;
  const auto waiter = [&]() -> task<> {
    completion_set<2> set;
    auto alarm = set.start(sleep_for(1h));
    auto both = set.start(gate::all(alarm));
    const auto waited = co_await as_result(set.wait_some());
    CHECK(waited.cancelled());
    CHECK(both.outcome() == outcome::cancelled);
    seen = alarm.outcome();
    CHECK_THROWS_AS(alarm.finish(), cancelled);
  };
  simulate_stopped_after(1s, waiter());
  CHECK(seen == outcome::cancelled);
}

TEST_CASE(
    "it waits for them without blocking the thread, gets the successes first, and then cancelled") {
  journal log;
  const auto waiter = [&]() -> task<> {
    completion_set<3> set;
    auto early = set.start(sleep_for(500ms));
    auto slow_to_stop = set.start(shield(sleep_for(3s)));
    auto cut_short = set.start(sleep_for(1h));
    const batch ended = co_await set.wait_all();
    log.push_back(fmt::format("{} of {} at {}", ended.successes(), ended.size(), elapsed()));
    co_await set.wait_some();
    log.emplace_back("the stop was lost");
  };
  static_cast<void>(simulate(when_all(race(waiter(), sleep_for(1s)), nap(log, "bystander", 2s))));
  CHECK(log == journal{"bystander ends at 2000", "2 of 3 at 3000"});
}

TEST_CASE("a timeout on a wait leaves the set's operations running") {
  simulate([]() -> task<> {
    completion_set<1> set;
    auto alarm = set.start(sleep_for(2s));
    const auto timed = co_await as_result(with_timeout(1s, set.wait_some()));
    CHECK(timed.error() == std::errc::timed_out);
    const batch ended = co_await set.wait_some();
    CHECK(ended.successes() == 1);
  });
}

TEST_CASE(
    "drain cancels what is active and waits for it, can't be cancelled, and keeps the results") {
  const duration delay = GENERATE(500ms, 2s);
  bool drained = false;
  const auto owner = [&]() -> task<> {
    completion_set<3> set;
    auto done = set.start(sleep_for(100ms));
    auto slow_to_stop = set.start(shield(sleep_for(3s)));
    auto active = set.start(sleep_for(1h));
    co_await shield(sleep_for(1s));
    co_await set.drain();
    CHECK(elapsed() == 3000);
    CHECK(active.outcome() == outcome::cancelled);
    CHECK_NOTHROW(done.finish());
    CHECK_NOTHROW(slow_to_stop.finish());
    drained = true;
  };
  simulate_stopped_after(delay, owner());
  CHECK(drained);
}

TEST_CASE("abandoning an operation cancels and discards it, and what it held goes back") {
  channel<int> inbox(0);
  buffer_pool pool(16, 1);
  mutex lock;
  semaphore permits(1);
  simulate([&]() -> task<> {
    completion_set<5> set;
    {
      const auto waiting = set.start(inbox.receive());
      const auto shielded = set.start(shield(sleep_for(1h)));
      const auto buffer = set.start(pool.acquire());
      const auto locked = set.start(lock.lock());
      const auto permit = set.start(permits.acquire());
      CHECK(pool.available() == 0);
    }
    CHECK(set.empty());
    CHECK_FALSE(inbox.try_send(1));
    CHECK(pool.available() == 1);
    CHECK(lock.try_lock());
    CHECK(permits.available() == 1);
    CHECK(elapsed() == 0);
    co_return;
  });
}

TEST_CASE("a set and its holders may be destroyed in either order, and may outlive run()") {
  channel<int> inbox(0);
  started<channel<int>::receive_operation> outlives_its_set;
  completion_set<1> outlives_run;
  started<channel<int>::receive_operation> in_that_set;
  simulate([&]() -> task<> {
    completion_set<1> set;
    set.start(outlives_its_set, inbox.receive());
    outlives_run.start(in_that_set, inbox.receive());
    co_return;
  });
  CHECK(outlives_its_set.is_empty());
  CHECK(in_that_set.outcome() == outcome::cancelled);
}

TEST_CASE("a set is for the tasks of one scheduler, and has one waiter at a time") {
  completion_set<2> set;
  CHECK_CONTAINS(message_thrown_by([&] { static_cast<void>(set.start(sleep_for(1s))); }),
                 "outside any task");
  simulate([&]() -> task<> {
    auto alarm = set.start(sleep_for(1s));
    std::string refusal;
    std::jthread([&] { refusal = message_thrown_by([&] { alarm.cancel(); }); }).join();
    CHECK_CONTAINS(refusal, "outside the scheduler that it belongs to");
    const auto twice = co_await as_result(when_all(set.wait_some(), set.wait_some()));
    CHECK_CONTAINS(twice.message(), "one waiter at a time");
  });
}

}  // namespace orrery::testing
