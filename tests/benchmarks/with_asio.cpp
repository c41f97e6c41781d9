// Asio's coroutines, set up as its manual advises for one thread: no locking, and the concrete
// executor type in place of the polymorphic one.
#include <utility>
#include <vector>

#include <asio/awaitable.hpp>
#include <asio/co_spawn.hpp>
#include <asio/detached.hpp>
#include <asio/experimental/awaitable_operators.hpp>
#include <asio/experimental/channel.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <asio/use_awaitable.hpp>

#include "workloads.hpp"

using namespace std::chrono_literals;
using namespace asio::experimental::awaitable_operators;

namespace bench::with_asio {
namespace {

using count = std::uint64_t;
using executor = asio::io_context::executor_type;
using timer = asio::basic_waitable_timer<std::chrono::steady_clock,
                                         asio::wait_traits<std::chrono::steady_clock>, executor>;
using pipe = asio::experimental::channel<executor, void(std::error_code, count)>;

template <class T = void>
using task = asio::awaitable<T, executor>;

constexpr asio::use_awaitable_t<executor> awaited;

struct one_thread : asio::io_context {
  one_thread() : io_context(ASIO_CONCURRENCY_HINT_UNSAFE) {}

  void spawn(task<> work) { asio::co_spawn(get_executor(), std::move(work), asio::detached); }
};

[[gnu::noinline]] task<count> one() {
  co_return 1;
}

task<> await_often(count times, count& done) {
  for (count i = 0; i < times; ++i) done += co_await one();
}

task<> yield_often(executor where, count times, count& done) {
  for (count i = 0; i < times; ++i) {
    co_await asio::post(where, awaited);
    ++done;
  }
}

task<> add_one(count& done) {
  ++done;
  co_return;
}

// Trying first spares a trip through the queue when the channel is ready.

task<> receive_all(pipe& in, count items, count& done) {
  const auto add = [&done](std::error_code /*error*/, count value) { done += value; };
  for (count i = 0; i < items; ++i) {
    if (!in.try_receive(add)) done += co_await in.async_receive(awaited);
  }
}

task<> send_all(pipe& out, count items) {
  for (count i = 0; i < items; ++i) {
    if (!out.try_send(std::error_code(), count{1})) co_await out.async_send({}, 1, awaited);
  }
}

task<> volley_plainly(pipe& in, pipe& out, count trips, count& done) {
  const auto add = [&done](std::error_code /*error*/, count value) { done += value; };
  for (count i = 0; i < trips; ++i) {
    if (!in.try_receive(add)) done += co_await in.async_receive(awaited);
    if (!out.try_send(std::error_code(), count{1})) co_await out.async_send({}, 1, awaited);
  }
}

task<> volley_by_race(pipe& in, pipe& out, count trips, count& done) {
  timer alarm(co_await asio::this_coro::executor);
  for (count i = 0; i < trips; ++i) {
    alarm.expires_after(1h);
    done += std::get<0>(co_await (in.async_receive(awaited) || alarm.async_wait(awaited)));
    if (!out.try_send(std::error_code(), count{1})) co_await out.async_send({}, 1, awaited);
  }
}

count play(task<> (*volley)(pipe&, pipe&, count, count&), count trips) {
  one_thread context;
  pipe there(context.get_executor(), 1);
  pipe back(context.get_executor(), 1);
  count done = 0;
  count done_by_partner = 0;
  there.try_send(std::error_code(), count{1});
  context.spawn(volley(back, there, trips, done));
  context.spawn(volley(there, back, trips, done_by_partner));
  context.run();
  return done;
}

}  // namespace

count await_child(count items) {
  one_thread context;
  count done = 0;
  context.spawn(await_often(items, done));
  context.run();
  return done;
}

count yield(count items) {
  one_thread context;
  count done = 0;
  for (count i = 0; i < yielders; ++i)
    context.spawn(yield_often(context.get_executor(), items / yielders, done));
  context.run();
  return done;
}

// Asio has no scope, so running the context dry stands for the join.
count spawn(count items) {
  one_thread context;
  count done = 0;
  for (count round = 0; round < items / spawned_at_a_time; ++round) {
    for (count i = 0; i < spawned_at_a_time; ++i) context.spawn(add_one(done));
    context.run();
    context.restart();
  }
  return done;
}

count round_trip(count items) {
  return play(volley_plainly, items);
}

count receive_by_race(count items) {
  return play(volley_by_race, items);
}

count stream(count items) {
  one_thread context;
  pipe numbers(context.get_executor(), stream_capacity);
  count done = 0;
  context.spawn(send_all(numbers, items));
  context.spawn(receive_all(numbers, items, done));
  context.run();
  return done;
}

// The last two use callbacks, which suit them better than coroutines do.

count arm_and_cancel(count items) {
  one_thread context;
  std::vector<timer> pending;
  pending.reserve(pending_timers);
  for (count i = 0; i < pending_timers; ++i) {
    pending.emplace_back(context.get_executor(), 1h + spread(i))
        .async_wait([](std::error_code /*error*/) {});
  }
  timer alarm(context.get_executor());
  count done = 0;
  for (count i = 0; i < items; ++i) {
    alarm.expires_after(1h + spread(i));
    alarm.async_wait([&done](std::error_code error) { done += error ? 1U : 0U; });
    alarm.cancel();
    if (i % 256 == 0) context.poll();  // each poll is a system call, so let the handlers gather
  }
  context.poll();
  return done;
}

count wait_for_timers(count items) {
  one_thread context;
  std::vector<timer> timers;
  timers.reserve(timers_in_a_round);
  while (timers.size() < timers_in_a_round) timers.emplace_back(context.get_executor());
  count done = 0;
  while (done < items) {
    for (timer& each : timers) {
      each.expires_after(0s);
      each.async_wait([&done](std::error_code /*error*/) { ++done; });
    }
    context.run();
    context.restart();
  }
  return done;
}

}  // namespace bench::with_asio
