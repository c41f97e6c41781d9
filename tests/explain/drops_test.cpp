// The findings about tasks, values, errors and slots that are let go of unused.
#include "explain/findings.hpp"

namespace orrery::testing {
namespace {

task<> chore() {
  co_await sleep_for(1s);
}

task<> then_do(task<> work) {
  co_await sleep_for(1s);
  co_await work;
}

}  // namespace

TEST_CASE("a task that is made and not awaited was never started") {
  const auto program = [](bool awaits) {
    return [awaits]() -> task<> {
      task<> soup = chore().named("soup");
      if (awaits) co_await soup;
    };
  };
  CHECK_CONTAINS(only_finding("never_started", program(false)), "destroys soup #2");
  check_innocent(program(true));
}

TEST_CASE(
    "a task that a failure, a stop, a race or a closed scope keeps from starting is no finding") {
  const int way = GENERATE(0, 1, 2, 3, 4, 5);
  check_innocent([way](scope& inside) -> task<> {
    if (way == 0) {
      task<> next = chore();
      co_await fail_after(1s, "no gas");
      co_await next;
    } else if (way == 1) {
      inside.spawn(then_do(chore()));
      inside.request_stop();
    } else if (way == 2) {
      (void)co_await race(after(1ms, 1), then_do(chore()));
    } else if (way == 3) {
      channel<int> ready(1);
      co_await ready.send(1);
      (void)co_await race(ready.receive(), chore(), with_timeout(1s, then_do(chore())));
    } else if (way == 4) {
      async_scope closed;
      closed.close();
      closed.spawn(then_do(chore()));
    } else {
      (void)co_await as_result(with_timeout(1ms, then_do(chore())));
    }
  });
}

TEST_CASE("a message that is received and never collected is a discarded result") {
  const auto reader = [](int way) {
    return [way]() -> task<> {
      channel<int> inbox("inbox", 1);
      completion_set<1> set;
      auto message = set.start(with_timeout(1h, inbox.receive()));
      co_await inbox.send(7);
      co_await set.wait_all();
      if (way == 1) (void)message.finish();
      if (way == 2) message.consume();
    };
  };
  CHECK_CONTAINS(only_finding("discarded_result", reader(0)), "has taken an item from its channel");
  check_innocent(reader(1));
  check_innocent(reader(2));
}

TEST_CASE("a future's value that nobody takes is a discarded result") {
  const auto program = [](int way) {
    return [way](scope& inside) -> task<> {
      auto answer = inside.spawn_future(after(1s, 42));
      if (way != 3) co_await sleep_for(2s);
      if (way == 1) (void)co_await std::move(answer);
      if (way == 2) (void)co_await answer.wait();
      if (way == 4) throw std::runtime_error("something else");
    };
  };
  CHECK_CONTAINS(only_finding("discarded_result", program(0)), "its future is destroyed");
  for (const int way : {1, 2, 3, 4}) check_innocent(program(way));
}

TEST_CASE("a when_all that fails loses a message, but a value that it computed is not missed") {
  CHECK_CONTAINS(only_finding("discarded_result",
                              []() -> task<> {
                                channel<int> inbox(1);
                                co_await inbox.send(7);
                                (void)co_await when_all(inbox.receive(), fail_after(1s, "no"));
                              }),
                 "The when_all of");
  check_innocent([]() -> task<> { (void)co_await when_all(after(1s, 7), fail_after(2s, "no")); });
}

TEST_CASE("the loser of a when_any, a timer, a gate and a guard may be left uncollected") {
  check_innocent([](scope& inside) -> task<> {
    (void)co_await when_any(inside, after(1s, 1), after(2s, 2));
    mutex lock;
    completion_set<3> set;
    const auto guard = set.start(lock.lock());
    const auto alarm = set.start(sleep_for(1s));
    const auto both = set.start(gate::all(guard, alarm));
    co_await set.wait_all();
  });
}

TEST_CASE("an operation that is never collected leaks its slot, if the set has need of it") {
  const auto cook = [](bool collects, int later_starts, int at_once) {
    return [=]() -> task<> {
      completion_set<2> stove("stove");
      auto sauce = stove.start(sleep_for(1s));
      co_await stove.wait_some();
      if (collects) sauce.finish();
      for (int round = 0; round < later_starts; ++round) {
        std::array<started<decltype(sleep_for(1s))>, 2> pots;
        for (std::size_t pot = 0; pot < std::size_t(at_once); ++pot)
          stove.start(pots[pot], sleep_for(1s));
        co_await stove.wait_all();
      }
    };
  };
  CHECK_CONTAINS(only_finding("slot_leak", cook(false, 1, 2)), "so the set runs full");
  CHECK_CONTAINS(only_finding("slot_leak", cook(false, 40, 1)), "start 40 more operations");
  check_innocent(cook(true, 40, 2));
  check_innocent(cook(false, 3, 1));
}

TEST_CASE(
    "a result that is kept for long and then collected, or a set that is too small, is no leak") {
  check_innocent([]() -> task<> {
    completion_set<2> set;
    auto early = set.start(sleep_for(1ms));
    for (int round = 0; round < 40; ++round) {
      auto pot = set.start(sleep_for(1s));
      co_await set.wait_all();
      pot.finish();
    }
    early.finish();
    const auto one = set.start(sleep_for(1s));
    const auto two = set.start(sleep_for(1s));
    const auto too_many = set.start(sleep_for(1s));
  });
}

TEST_CASE("the second failure in a scope is a lost error, unless its task deals with it") {
  const auto program = [](bool catches) {
    return [catches](scope& inside) -> task<> {
      inside.spawn([catches]() -> task<> {
        (void)co_await as_result(sleep_for(1h));
        result<> tidied = co_await as_result(shield(fail_after(1s, "disk full")));
        if (!catches) tidied.value();
      });
      co_await fail_after(1s, "first");
    };
  };
  CHECK_CONTAINS(only_finding("lost_error", program(false)), "fails with \"disk full\"");
  check_innocent(program(true));
}

TEST_CASE("the failure in a future that nobody looks at is a lost error") {
  const auto program = [](int way) {
    return [way]() -> task<> {
      async_scope jobs;
      {
        auto job = jobs.get_token().spawn_future(fail_after(1s, "no route"));
        co_await sleep_for(2s);
        if (way == 1) (void)co_await as_result(std::move(job));
        if (way == 2) (void)co_await job.wait();
      }
      co_await jobs.join();
    };
  };
  CHECK_CONTAINS(only_finding("lost_error", program(0)), "no route");
  check_innocent(program(1));
  check_innocent(program(2));
}

TEST_CASE(
    "a failed operation that is left in its slot is a lost error, unless a gate allowed for it") {
  const auto program = [](int way) {
    return [way](scope& inside) -> task<> {
      completion_set<3> set;
      auto down = set.start(inside.spawn_future(fail_after(1s, "down")));
      auto up = set.start(sleep_for(2s));
      if (way == 1) {
        auto either = set.start(gate::success(down, up));
        co_await set.wait_all();
      }
      co_await set.wait_all();
      if (way == 2) down.consume();
    };
  };
  CHECK_CONTAINS(only_finding("lost_error", program(0)), "has failed with \"down\"");
  check_innocent(program(1));
  check_innocent(program(2));
}

}  // namespace orrery::testing
