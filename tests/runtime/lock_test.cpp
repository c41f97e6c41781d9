// mutex, semaphore, event, and buffers.
#include <memory>
#include <thread>

#include "support/runtime.hpp"

namespace orrery::testing {
namespace {

task<> hold(mutex& lock, journal& log, std::string name) {
  const auto guard = co_await lock.lock();
  co_await nap(log, name, 1s);
}

}  // namespace

TEST_CASE(
    "a mutex lets one task in at a time, in the order they asked, and skips one that gave up") {
  mutex lock;
  journal log;
  static_cast<void>(simulate(when_all(hold(lock, log, "a"),
                                      as_result(with_timeout(500ms, hold(lock, log, "impatient"))),
                                      hold(lock, log, "b"), hold(lock, log, "c"))));
  CHECK(log == journal{"a ends at 1000", "b ends at 2000", "c ends at 3000"});
}

TEST_CASE("unlocking hands the mutex to the next waiter, which runs later") {
  mutex lock;
  journal log;
  const auto first = [&]() -> task<> {
    auto guard = co_await lock.lock();
    co_await yield();
    guard.unlock();
    log.emplace_back(lock.try_lock() ? "jumped the queue" : "unlocked");
  };
  simulate(when_all(first(), hold(lock, log, "second")));
  CHECK(log == journal{"unlocked", "second ends at 1000"});
}

TEST_CASE("a semaphore lets its number of tasks in at once") {
  semaphore permits(2);
  journal log;
  const auto worker = [&](std::string name) -> task<> {
    co_await permits.acquire();
    co_await nap(log, name, 1s);
    permits.release();
  };
  simulate(when_all(worker("a"), worker("b"), worker("c")));
  CHECK(log == journal{"a ends at 1000", "b ends at 1000", "c ends at 2000"});
  CHECK((permits.try_acquire() && permits.try_acquire()));
  CHECK_FALSE(permits.try_acquire());
}

TEST_CASE("setting an event while holding a lock makes the waiters ready, and they run later") {
  event ready;
  mutex lock;
  journal log;
  const auto waiter = [&](std::string name) -> task<> {
    co_await ready.wait();
    log.push_back(name + (lock.try_lock() ? " ran later" : " ran inside the call"));
  };
  const auto setter = [&]() -> task<> {
    const auto guard = co_await lock.lock();
    ready.set();
    ready.reset();
  };
  simulate(when_all(waiter("a"), waiter("b"), setter()));
  CHECK(log == journal{"a ran later", "b ran later"});
  CHECK_FALSE(ready.is_set());
}

TEST_CASE("a lock used from a second thread is a usage_error") {
  mutex lock;
  semaphore permits(1);
  event ready;
  run([&]() -> task<> {
    const auto guard = co_await lock.lock();
    co_await permits.acquire();
    ready.set();
    journal refusals;
    std::jthread([&] {
      refusals = {message_thrown_by([&] { static_cast<void>(run(lock.lock())); }),
                  message_thrown_by([&] { permits.release(); }),
                  message_thrown_by([&] { ready.reset(); })};
    }).join();
    for (const std::string& refusal : refusals)
      CHECK_CONTAINS(refusal, "from a second scheduler or thread");
  });
}

TEST_CASE(
    "destroying a lock that has waiters, or is held, is a contract violation, with a message") {
  const auto destroy_under = [](auto object, auto wait) {
    return last_words_of([&] {
      const auto destroy = [&]() -> task<> { co_return object.reset(); };
      simulate(when_all(wait(*object), destroy()));
    });
  };
  CHECK_CONTAINS(
      destroy_under(std::make_unique<semaphore>(0), [](auto& it) { return it.acquire(); }),
      "while the acquire at");
  CHECK_CONTAINS(destroy_under(std::make_unique<event>(), [](auto& it) { return it.wait(); }),
                 "while the wait at");
  CHECK_CONTAINS(destroy_under(std::make_unique<mutex>(), [](auto& it) { return it.lock(); }),
                 "while it was held");
}

TEST_CASE("a unique_buffer has one owner, and goes back to its pool with nothing of its last use") {
  buffer_pool pool(8, 1);
  unique_buffer first = pool.try_acquire();
  first.assign("secret");
  CHECK(pool.try_acquire().is_vacant());
  unique_buffer second = std::move(first);
  CHECK(first.is_vacant());
  CHECK(second.text() == "secret");
  CHECK_THROWS_AS(second.resize(9), usage_error);
  second.release();
  second = pool.try_acquire();
  CHECK(second.size() == 0);
  second.resize(3);
  CHECK(second.text() == std::string(3, '\0'));
}

TEST_CASE("acquire waits for a buffer, and waiters get them in order") {
  buffer_pool pool(8, 1);
  journal log;
  const auto user = [&](std::string name) -> task<> {
    const unique_buffer buffer = co_await pool.acquire();
    co_await nap(log, name, 1s);
  };
  simulate(when_all(user("a"), user("b"), user("c")));
  CHECK(log == journal{"a ends at 1000", "b ends at 2000", "c ends at 3000"});
  const unique_buffer only = pool.try_acquire();
  CHECK_THROWS_AS(run(pool.acquire()), deadlock_error);
}

TEST_CASE(
    "starting a send with a buffer leaves the handle vacant, and finish gives it back before it "
    "throws") {
  buffer_pool pool(8, 2);
  channel<unique_buffer> queue(1);
  simulate([&]() -> task<> {
    completion_set<2> set;
    unique_buffer sent = pool.try_acquire();
    unique_buffer refused = pool.try_acquire();
    refused.assign("mine");
    auto first = set.start(queue.send(std::move(sent)));
    auto second = set.start(queue.send(std::move(refused)));
    CHECK((sent.is_vacant() && refused.is_vacant()));
    queue.close();
    first.finish(sent);
    CHECK(sent.is_vacant());
    CHECK(code_thrown_by([&] { second.finish(refused); }) == errc::closed);
    CHECK(refused.text() == "mine");
    CHECK_CONTAINS(message_thrown_by([&] { static_cast<void>(queue.send(std::move(sent))); }),
                   "vacant");
    co_return;
  });
}

TEST_CASE(
    "a receive owns its buffer until finish, which refuses a handle of another pool or one that is "
    "not vacant") {
  buffer_pool pool(8, 2);
  buffer_pool other(8, 1);
  channel<unique_buffer> queue(1);
  simulate([&]() -> task<> {
    completion_set<1> set;
    auto receiving = set.start(with_timeout(1s, queue.receive()));
    unique_buffer outgoing = co_await pool.acquire();
    outgoing.assign("hello");
    co_await queue.send(std::move(outgoing));
    unique_buffer foreign(other);
    unique_buffer occupied = pool.try_acquire();
    unique_buffer incoming(pool);
    CHECK_CONTAINS(message_thrown_by([&] { receiving.finish(foreign); }), "another pool");
    CHECK_CONTAINS(message_thrown_by([&] { receiving.finish(occupied); }), "not vacant");
    receiving.finish(incoming);
    CHECK(incoming.text() == "hello");
  });
  CHECK(pool.available() == 2);
}

TEST_CASE("a pool destroyed before its buffers is a contract violation") {
  CHECK_CONTAINS(last_words_of([] {
                   unique_buffer survivor;
                   buffer_pool pool("frames", 8, 2);
                   survivor = pool.try_acquire();
                 }),
                 "was destroyed while 1 of its buffers had other owners");
  CHECK_THROWS_AS(buffer_pool(SIZE_MAX / 2, 4), usage_error);
}

}  // namespace orrery::testing
