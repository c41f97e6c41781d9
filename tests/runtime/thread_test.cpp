// offload, several schedulers, post, keep_alive and shutdown.
#include <atomic>
#include <latch>
#include <memory>
#include <thread>

#include "support/providers.hpp"
#include "support/runtime.hpp"

namespace orrery::testing {

TEST_CASE(
    "offload brings back the value or the exception, and the task resumes on its own thread") {
  const auto home = std::this_thread::get_id();
  run([&]() -> task<> {
    const auto worker = co_await offload(
        [] { return std::make_unique<std::thread::id>(std::this_thread::get_id()); });
    CHECK(*worker != home);
    CHECK(std::this_thread::get_id() == home);
  });
  CHECK_THROWS_WITH(run(offload([] { throw std::runtime_error("boom"); })), "boom");
}

TEST_CASE("an offload that is cancelled before it starts never runs") {
  thread_pool pool(1);
  std::latch may_finish(1);
  bool has_run = false;
  const auto second = [&]() -> task<> {
    const auto first = co_await race(offload(pool, [&] { has_run = true; }), yield());
    CHECK(first.index == 1);
    may_finish.count_down();
  };
  run(when_all(offload(pool, [&] { may_finish.wait(); }), second()));
  run(offload(pool, [] {}));
  CHECK_FALSE(has_run);
}

TEST_CASE(
    "an offload that is running is told through its stop token, is waited for, and keeps its "
    "value") {
  shared_channel<int> has_begun(1);
  const auto work = [&](const std::stop_token& stop) {
    has_begun.blocking_send(0);
    while (!stop.stop_requested()) std::this_thread::yield();
    return 7;
  };
  auto first = run(race(offload(work), has_begun.receive()));
  CHECK(first.index == 1);
  CHECK(first.get<0>() == 7);
}

TEST_CASE("an offloaded function that throws cancelled ends as cancelled") {
  const auto work = [](const std::stop_token& stop) -> int {
    while (!stop.stop_requested()) std::this_thread::yield();
    throw cancelled();
  };
  CHECK(code_thrown_by([&] { run(with_timeout(1ms, offload(work))); }) == std::errc::timed_out);
}

TEST_CASE("simulated time does not jump while an offload is outstanding") {
  const auto slow = []() -> task<long> {
    co_await offload([] { std::this_thread::sleep_for(5ms); });
    co_return elapsed();
  };
  CHECK(std::get<0>(simulate(when_all(slow(), sleep_for(1s)))) == 0);
}

TEST_CASE("keep_alive holds run() open for work that a plain thread posts") {
  scheduler loop;
  std::vector<int> received;
  const std::jthread poster([&, keep = loop.keep_alive()]() mutable {
    for (int i = 0; i < 100; ++i) loop.post([&, i] { received.push_back(i); });
    keep.reset();
  });
  loop.run();
  CHECK(received.size() == 100);
  CHECK(std::ranges::is_sorted(received));
}

TEST_CASE("a keep_alive puts off a deadlock report until it is dropped") {
  scheduler loop;
  event never;
  std::atomic<bool> was_dropped = false;
  const auto stuck = [&]() -> task<> { co_await never.wait(); };
  stuck().start(loop);
  const std::jthread keeper([&, keep = loop.keep_alive()]() mutable {
    std::this_thread::sleep_for(5ms);
    was_dropped = true;
    keep.reset();
  });
  CHECK_THROWS_AS(loop.run(), deadlock_error);
  CHECK(was_dropped);
}

TEST_CASE("waits on a shared_channel, a stop token or another scheduler's work are no deadlock") {
  const auto soon = [](auto action) {
    return std::jthread([action] {
      std::this_thread::sleep_for(2ms);
      action();
    });
  };
  SECTION("a shared_channel") {
    shared_channel<int> inbox(0);
    const auto sender = soon([&] { inbox.blocking_send(3); });
    CHECK(run(inbox.receive()) == 3);
  }
  SECTION("a stop token") {
    std::stop_source source;
    event never;
    const auto stopper = soon([&] { source.request_stop(); });
    CHECK(code_thrown_by([&] { run(with_stop(source.get_token(), never.wait())); }) ==
          std::errc::operation_canceled);
  }
  SECTION("a future and a join") {
    scheduler other;
    async_scope jobs;
    auto answer = jobs.spawn_future_on(other, after(1ms, 42));
    jobs.spawn_on(other, sleep_for(5ms));
    const auto runner = soon([&] { other.run(); });
    CHECK(run(std::move(answer)) == 42);
    CHECK_NOTHROW(run(jobs.join()));
  }
}

TEST_CASE("a task always resumes on its own scheduler's thread, whoever wakes it") {
  shared_channel<int> there(0);
  shared_channel<int> back(0);
  const auto volley = [](shared_channel<int>& in, shared_channel<int>& out,
                         bool serves) -> task<bool> {
    const auto home = std::this_thread::get_id();
    bool stayed = true;
    for (int i = 0; i < 200; ++i) {
      if (serves) co_await out.send(i);
      co_await in.receive();
      if (!serves) co_await out.send(i);
      stayed = stayed && std::this_thread::get_id() == home;
    }
    co_return stayed;
  };
  bool partner_stayed = false;
  std::jthread partner([&] { partner_stayed = run(volley(there, back, false)); });
  CHECK(run(volley(back, there, true)));
  partner.join();
  CHECK(partner_stayed);
}

TEST_CASE(
    "shutdown() from another thread ends every wait, inside shields too, before any task unwinds") {
  scheduler loop;
  channel<int> inbox(0);
  std::latch all_waiting(1);
  journal log;
  const auto sleeper = [&]() -> task<> {
    const auto slept = co_await as_result(shield(sleep_for(1h)));
    // The receiver has not run yet, but its operation has ended: nobody takes this item.
    log.emplace_back(slept.cancelled() && !inbox.try_send(1) ? "sleeper cancelled"
                                                             : "sleeper confused");
    const auto again = co_await as_result(shield(sleep_for(1h)));
    log.emplace_back(again.cancelled() ? "clean-up cancelled" : "clean-up ran");
  };
  const auto receiver = [&]() -> task<> {
    try {
      co_await inbox.receive();
    } catch (const cancelled&) {
      log.emplace_back("receiver cancelled");
    }
  };
  sleeper().start(loop);
  receiver().start(loop);
  loop.post([&] { all_waiting.count_down(); });
  const auto keep = loop.keep_alive();
  const std::jthread stopper([&] {
    all_waiting.wait();
    loop.shutdown();
  });
  loop.run();
  CHECK(log == journal{"sleeper cancelled", "clean-up cancelled", "receiver cancelled"});
}

TEST_CASE("a scheduler that has shut down refuses new tasks") {
  scheduler loop(simulated);
  async_scope jobs(loop);
  journal log;
  const auto last = [&](scope& inside) -> task<> {
    loop.shutdown();
    CHECK_FALSE(inside.spawn(nap(log, "local", 1s)));
    co_return;
  };
  jobs.spawn(with_scope(last));
  loop.run();
  CHECK_FALSE(loop.post([&] { log.emplace_back("posted"); }));
  CHECK_FALSE(nap(log, "started", 1s).start(loop));
  CHECK_FALSE(jobs.spawn(nap(log, "spawned", 1s)));
  loop.run();
  run(jobs.join());
  CHECK(log.empty());
}

TEST_CASE("a started task is never destroyed while it is suspended") {
  journal log;
  SECTION("its handle is left empty, so destroying that does nothing") {
    auto handle = std::make_unique<task<>>(nap(log, "child", 2s));
    const auto parent = [&]() -> task<> { co_await *handle; };
    const auto destroyer = [&]() -> task<> { co_return handle.reset(); };
    simulate(when_all(parent(), destroyer()));
    CHECK(log == journal{"child ends at 2000"});
  }
  SECTION("a scheduler that never ran drops its tasks unstarted, and their scope can be joined") {
    async_scope jobs;
    {
      scheduler never_run;
      jobs.spawn_on(never_run, nap(log, "job", 1s));
    }
    run(jobs.join());
    CHECK(log.empty());
  }
}

TEST_CASE("one scheduler can't run on two threads") {
  scheduler loop;
  std::string refusal;
  loop.post(
      [&] { std::jthread([&] { refusal = message_thrown_by([&] { loop.run(); }); }).join(); });
  loop.run();
  CHECK_CONTAINS(refusal, "already running on another thread");
}

TEST_CASE("shutdown() ends a wait of every kind") {
  scheduler loop;
  shared_channel<int> inbox(0);
  const pipe_ends pipe;
  const std::stop_source never_fired;
  async_scope jobs(loop);
  int ended_as_cancelled = 0;
  const auto await = [&](auto work) -> task<> {
    const auto ended = co_await as_result(std::move(work));
    ended_as_cancelled += ended.cancelled() ? 1 : 0;
  };
  const auto drain_a_set = []() -> task<> {
    completion_set<1> set;
    auto slow_to_stop = set.start(shield(sleep_for(1h)));
    co_await set.drain();
    slow_to_stop.finish();
  };
  const auto until_stopped = [](const std::stop_token& stop) {
    while (!stop.stop_requested()) std::this_thread::yield();
    throw cancelled();
  };
  jobs.spawn(await(inbox.receive()));
  jobs.spawn(await(ready_for(pipe.reading, readiness::readable)));
  jobs.spawn(await(with_stop(never_fired.get_token(), sleep_for(1h))));
  jobs.spawn(await(offload(until_stopped)));
  jobs.spawn(await(drain_a_set()));
  await(jobs.join()).start(loop);
  loop.post([&] { loop.shutdown(); });
  loop.run();
  CHECK(ended_as_cancelled == 5);  // the join succeeds, as they have all ended
}

TEST_CASE(
    "a spawn that is refused because another thread has called shutdown() ends in cancelled") {
  scheduler loop;
  bool was_cancelled = false;
  const auto body = [&](scope& inside) -> task<> {
    std::jthread([&] { loop.shutdown(); }).join();
    try {
      co_await inside.spawn_future(yield());
    } catch (const cancelled&) {
      was_cancelled = true;
    }
  };
  loop.post([&]() -> task<> { co_await with_scope(body); });
  loop.run();
  CHECK(was_cancelled);
}

}  // namespace orrery::testing
