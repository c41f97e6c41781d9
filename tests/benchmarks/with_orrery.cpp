#include <orrery/orrery.hpp>

#include <memory>
#include <vector>

#include "workloads.hpp"

using namespace std::chrono_literals;
using orrery::task;

namespace bench::with_orrery {
namespace {

using count = std::uint64_t;
using pipe = orrery::channel<count>;

[[gnu::noinline]] task<count> one() {
  co_return 1;
}

task<> yield_often(count times, count& done) {
  for (count i = 0; i < times; ++i) {
    co_await orrery::yield();
    ++done;
  }
}

task<> add_one(count& done) {
  ++done;
  co_return;
}

// The ways to receive. Each runs one side of a round trip, and returns what it received in all.

task<count> volley_plainly(pipe& in, pipe& out, count trips) {
  count received = 0;
  for (count i = 0; i < trips; ++i) {
    received += co_await in.receive();
    co_await out.send(1);
  }
  co_return received;
}

task<count> volley_by_race(pipe& in, pipe& out, count trips) {
  count received = 0;
  for (count i = 0; i < trips; ++i) {
    received += *(co_await orrery::race(in.receive(), orrery::sleep_for(1h))).get<0>();
    co_await out.send(1);
  }
  co_return received;
}

task<count> volley_by_timeout(pipe& in, pipe& out, count trips) {
  count received = 0;
  for (count i = 0; i < trips; ++i) {
    received += co_await orrery::with_timeout(1h, in.receive());
    co_await out.send(1);
  }
  co_return received;
}

task<count> volley_by_gate(pipe& in, pipe& out, count trips) {
  count received = 0;
  orrery::completion_set<3> set;
  for (count i = 0; i < trips; ++i) {
    auto message = set.start(in.receive());
    auto alarm = set.start(orrery::sleep_for(1h));
    auto first = set.start(orrery::gate::success(message, alarm));
    while (first.is_active()) co_await set.wait_some();
    first.finish();
    received += message.finish();
    alarm.cancel();
    alarm.consume();
    co_await out.send(1);
  }
  co_return received;
}

count play(task<count> (*volley)(pipe&, pipe&, count), count trips) {
  pipe there(1);
  pipe back(1);
  orrery::run(there.send(1));
  return std::get<0>(
      orrery::run(orrery::when_all(volley(back, there, trips), volley(there, back, trips))));
}

}  // namespace

count await_child(count items) {
  return orrery::run([items]() -> task<count> {
    count done = 0;
    for (count i = 0; i < items; ++i) done += co_await one();
    co_return done;
  });
}

count yield(count items) {
  count done = 0;
  orrery::run(orrery::with_scope([&](orrery::scope& all) -> task<> {
    for (count i = 0; i < yielders; ++i) all.spawn(yield_often(items / yielders, done));
    co_return;
  }));
  return done;
}

count spawn(count items) {
  count done = 0;
  orrery::run([&]() -> task<> {
    for (count round = 0; round < items / spawned_at_a_time; ++round) {
      co_await orrery::with_scope([&](orrery::scope& all) -> task<> {
        for (count i = 0; i < spawned_at_a_time; ++i) all.spawn(add_one(done));
        co_return;
      });
    }
  });
  return done;
}

count round_trip(count items) {
  return play(volley_plainly, items);
}

count receive_by_race(count items) {
  return play(volley_by_race, items);
}

count receive_by_timeout(count items) {
  return play(volley_by_timeout, items);
}

count receive_by_gate(count items) {
  return play(volley_by_gate, items);
}

count stream(count items) {
  pipe numbers(stream_capacity);
  count done = 0;
  const auto produce = [&]() -> task<> {
    for (count i = 0; i < items; ++i) co_await numbers.send(1);
  };
  const auto consume = [&]() -> task<> {
    for (count i = 0; i < items; ++i) done += co_await numbers.receive();
  };
  orrery::run(orrery::when_all(produce(), consume()));
  return done;
}

// As the Asio side does.
count stream_trying_first(count items) {
  pipe numbers(stream_capacity);
  count done = 0;
  const auto produce = [&]() -> task<> {
    for (count i = 0; i < items; ++i) {
      if (!numbers.try_send(1)) co_await numbers.send(1);
    }
  };
  const auto consume = [&]() -> task<> {
    for (count i = 0; i < items; ++i) {
      std::optional<count> item = numbers.try_receive();
      if (!item) item = co_await numbers.receive();
      done += *item;
    }
  };
  orrery::run(orrery::when_all(produce(), consume()));
  return done;
}

count arm_and_cancel(count items) {
  struct full_set {
    orrery::completion_set<50> set;
    std::array<orrery::started<orrery::timer>, 50> timers;
  };
  return orrery::run([items]() -> task<count> {
    std::vector<full_set> pending(pending_timers / 50);
    count armed = 0;
    for (full_set& each : pending) {
      for (auto& timer : each.timers)
        each.set.start(timer, orrery::sleep_for(1h + spread(armed++)));
    }
    orrery::completion_set<1> set;
    count done = 0;
    for (count i = 0; i < items; ++i) {
      auto timer = set.start(orrery::sleep_for(1h + spread(i)));
      timer.cancel();
      done += timer.outcome() == orrery::outcome::cancelled ? 1U : 0U;
      timer.consume();
    }
    co_return done;
  });
}

count wait_for_timers(count items) {
  return orrery::run([items]() -> task<count> {
    orrery::completion_set<timers_in_a_round> set;
    std::array<orrery::started<orrery::timer>, timers_in_a_round> timers;
    count done = 0;
    while (done < items) {
      for (auto& timer : timers) set.start(timer, orrery::sleep_for(0s));
      done += (co_await set.wait_all()).successes();
      for (auto& timer : timers) timer.finish();
    }
    co_return done;
  });
}

count drain(count items) {
  count done = 0;
  const auto sleeper = [&done]() -> task<> {
    const std::unique_ptr<count, void (*)(count*)> on_unwinding(&done,
                                                                [](count* unwound) { ++*unwound; });
    co_await orrery::sleep_for(1h);
  };
  orrery::run(orrery::with_scope([&](orrery::scope& all) -> task<> {
    for (count i = 0; i < items; ++i) all.spawn(sleeper());
    co_await orrery::yield();
    all.request_stop();
  }));
  return done;
}

}  // namespace bench::with_orrery
