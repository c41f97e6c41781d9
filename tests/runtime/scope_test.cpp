// with_scope, futures, and the check on what a spawned task borrows.
#include <memory>
#include <span>
#include <thread>

#include "support/runtime.hpp"

namespace orrery::testing {
namespace {

task<> by_reference(const int& /*borrowed*/) {
  co_await yield();
}
task<> by_pointer(int* /*borrowed*/) {
  co_await yield();
}
task<> by_view(std::string_view /*borrowed*/) {
  co_await yield();
}
task<> by_span(std::span<const int> /*borrowed*/) {
  co_await yield();
}
task<> copy_later(const std::string& text, std::string* into) {
  co_await yield();
  *into = text;
}
task<> spawn_for_caller(scope& inside, int& theirs) {
  inside.spawn(by_reference(theirs));
  co_return;
}

struct counter {
  int count = 0;
  task<> bump() {
    co_await yield();
    ++count;
  }
};

template <class Body>
std::string refusal_of(Body body) {
  return message_thrown_by([&] { simulate(with_scope("work", body)); });
}

}  // namespace

TEST_CASE("spawn makes the task ready at once, but does not run it") {
  journal log;
  const auto child = [&]() -> task<> { co_return log.push_back("child"); };
  simulate(with_scope([&](scope& inside) -> task<> {
    inside.spawn(child);
    log.emplace_back("spawned");
    co_await yield();
    log.emplace_back("body");
  }));
  CHECK(log == journal{"spawned", "child", "body"});
}

TEST_CASE("with_scope gives its body's value after the body and all its children have ended") {
  journal log;
  const auto late_spawner = [&](scope& inside) -> task<> {
    co_await sleep_for(2s);
    inside.spawn(nap(log, "grandchild", 3s));
  };
  CHECK(simulate(with_scope([&](scope& inside) -> task<int> {
          inside.spawn(late_spawner(inside));
          inside.spawn("named", nap, std::ref(log), "child", 1s);
          co_return 7;
        })) == 7);
  CHECK(log == journal{"child ends at 1000", "grandchild ends at 5000"});
}

TEST_CASE("the first exception stops the rest, and is rethrown after the drain") {
  journal log;
  const auto fails_in_clean_up = []() -> task<> {
    static_cast<void>(co_await as_result(sleep_for(1h)));
    throw std::runtime_error("second");
  };
  const auto body = [&](scope& inside) -> task<> {
    inside.spawn(fails_in_clean_up);
    inside.spawn(nap_and_tidy(log, "slow", 1h, 2s));
    inside.spawn(fail_after(1s, "first"));
    co_await nap(log, "body", 1h);
  };
  CHECK_THROWS_WITH(simulate(with_scope(body)), "first");
  CHECK(log == journal{"body ends at 1000", "slow ends at 3000"});
}

TEST_CASE("an exception from the body stops the children, even if the body is no coroutine") {
  journal log;
  const auto body = [&](scope& inside) -> task<> {
    inside.spawn(nap(log, "child", 1h));
    throw std::runtime_error("boom");
  };
  CHECK_THROWS_WITH(simulate(with_scope(body)), "boom");
  CHECK(log == journal{"child ends at 0"});
}

TEST_CASE("a stop reaches the body, and then the children in the order they were spawned") {
  journal log;
  const auto body = [&](scope& inside) -> task<> {
    inside.spawn(nap(log, "first", 3h));
    inside.spawn(nap(log, "second", 1h));
    inside.spawn(nap(log, "third", 2h));
    co_await nap(log, "body", 4h);
  };
  static_cast<void>(simulate(race(with_scope(body), sleep_for(1s))));
  CHECK(log == journal{"body ends at 1000", "first ends at 1000", "second ends at 1000",
                       "third ends at 1000"});
}

TEST_CASE("a scope absorbs its own request_stop, which also reaches later spawns") {
  journal log;
  const auto body = [&](scope& inside) -> task<> {
    inside.request_stop();
    inside.spawn(nap(log, "late", 1h));
    co_await sleep_for(1h);
  };
  simulate([&]() -> task<> {
    co_await with_scope(body);
    co_await nap(log, "outside", 1s);
  });
  CHECK(log == journal{"late ends at 0", "outside ends at 1000"});
}

TEST_CASE("a body that owes a value and is cut short by its own scope gives operation_canceled") {
  const auto body = [](scope& inside) -> task<int> {
    inside.request_stop();
    co_return co_await after(1s, 1);
  };
  CHECK(code_thrown_by([&] { simulate(with_scope(body)); }) == std::errc::operation_canceled);
}

TEST_CASE("a scope passes on a stop from outside") {
  journal log;
  const auto outer = [&]() -> task<> {
    try {
      co_await with_scope([&](scope& inside) -> task<> {
        inside.spawn(nap(log, "child", 1h));
        co_return;
      });
    } catch (const cancelled&) {
      log.emplace_back("passed on");
    }
  };
  simulate_stopped_after(1s, outer());
  CHECK(log == journal{"child ends at 1000", "passed on"});
}

TEST_CASE("a scope belongs to one scheduler") {
  journal log;
  simulate(with_scope([&](scope& inside) -> task<> {
    std::string spawning;
    std::string stopping;
    std::jthread([&] {
      spawning = message_thrown_by([&] { inside.spawn(nap(log, "child", 1s)); });
      stopping = message_thrown_by([&] { inside.request_stop(); });
    }).join();
    CHECK_CONTAINS(spawning, "use an async_scope");
    CHECK_CONTAINS(stopping, "belongs to one scheduler");
    co_return;
  }));
}

TEST_CASE("the body's locals die before its children, and what scope.make made dies after them") {
  journal log;
  simulate(with_scope([&](scope& inside) -> task<> {
    const farewell local(log, "local");
    inside.make<farewell>(log, "made first");
    inside.make<farewell>(log, "made second");
    inside.spawn(nap(log, "child", 1s));
    co_return;
  }));
  CHECK(log == journal{"local ends at 0", "child ends at 1000", "made second ends at 1000",
                       "made first ends at 1000"});
}

TEST_CASE("a channel that scope.make makes is named after the caller's line") {
  const auto body = [](scope& inside) -> task<> {
    CHECK(inside.make<std::vector<int>>(3U, 7) == std::vector{7, 7, 7});
    co_await inside.make<channel<int>>(1U).receive();
  };
  CHECK_CONTAINS(message_thrown_by<deadlock_error>([&] { simulate(with_scope(body)); }),
                 "the channel made at scope_test.cpp:");
}

TEST_CASE("spawn keeps a capturing lambda and its arguments alive as long as the task") {
  std::string captured_seen;
  std::string converted_seen;
  const auto owned = std::make_shared<std::string>("a string too long to be stored in place");
  simulate(with_scope([&](scope& inside) -> task<> {
    inside.spawn(
        [owned, &captured_seen](std::unique_ptr<int> number) -> task<> {
          co_await sleep_for(1s);
          captured_seen = fmt::format("{} {}", *owned, *number);
        },
        std::make_unique<int>(4));
    inside.spawn(copy_later, "a literal that has to become a std::string", &converted_seen);
    co_return;
  }));
  CHECK(captured_seen == *owned + " 4");
  CHECK(converted_seen == "a literal that has to become a std::string");
  CHECK(owned.use_count() == 1);
}

TEST_CASE("spawn refuses a task that borrows a local of the body, and names the cure") {
  const int kind = GENERATE(range(0, 10));
  const std::string refusal = refusal_of([kind](scope& inside) -> task<> {
    int number = 0;
    const std::array<char, 3> letters = {'a', 'b', 'c'};
    counter object;
    event bell;
    if (kind == 0) inside.spawn(by_reference(number));
    if (kind == 1) inside.spawn(by_pointer(&number));
    if (kind == 2) inside.spawn(by_view({letters.data(), letters.size()}));
    if (kind == 3) inside.spawn(by_span({&number, 1}));
    if (kind == 4) inside.spawn(object.bump());
    if (kind == 5) inside.spawn(by_reference, std::ref(number));
    if (kind == 6) inside.spawn([&number]() -> task<> { co_await by_reference(number); });
    if (kind == 7) co_await spawn_for_caller(inside, number);
    if (kind == 8) inside.spawn(with_timeout(1s, shield(by_reference(number))));
    if (kind == 9) inside.spawn(bell.wait());
    co_await sleep_for(1s);
  });
  INFO(kind);
  CHECK_CONTAINS(refusal, "spawned at scope_test.cpp:");
  CHECK_CONTAINS(refusal, "scope \"work\"");
  CHECK_CONTAINS(refusal, "scope.make<T>");
}

TEST_CASE("spawn refuses a task that borrows a temporary") {
  CHECK_CONTAINS(refusal_of([](scope& inside) -> task<> {
                   inside.spawn(by_reference(static_cast<int>(elapsed()) + 1));
                   co_return;
                 }),
                 "borrows a local or a temporary");
}

TEST_CASE("spawn never refuses a borrow from further out") {
  counter of_main;
  static counter of_the_program;
  const int before = of_the_program.count;
  simulate(with_scope([&](scope& outer) -> task<> {
    counter of_the_outer_body;
    co_await with_scope([&](scope& inner) -> task<> {
      inner.spawn(of_main.bump());
      inner.spawn(of_the_program.bump());
      inner.spawn(of_the_outer_body.bump());
      inner.spawn([&]() -> task<> { co_await of_the_outer_body.bump(); });
      inner.spawn(inner.make<counter>().bump());
      inner.spawn(by_view("a literal"));
      CHECK_THROWS_AS(outer.spawn(of_the_outer_body.bump()), usage_error);
      co_return;
    });
    CHECK(of_the_outer_body.count == 2);
  }));
  CHECK(of_main.count == 1);
  CHECK(of_the_program.count == before + 1);
}

TEST_CASE("awaiting a future takes the value of a task that started without it") {
  simulate(with_scope([](scope& inside) -> task<> {
    auto answer = inside.spawn_future(after(2s, std::make_unique<int>(42)));
    co_await sleep_for(1500ms);
    CHECK_FALSE(answer.is_ready());
    const auto value = co_await std::move(answer);
    CHECK(*value == 42);
    CHECK(elapsed() == 2000);
  }));
}

TEST_CASE(
    "any number of waits observe a future, also after the task has ended and the future is gone") {
  simulate(with_scope([](scope& inside) -> task<> {
    auto answer = inside.spawn_future(after(1s, 1));
    auto late = answer.wait();
    const auto [first, second] = co_await when_all(answer.wait(), answer.wait());
    CHECK(first == outcome::succeeded);
    CHECK(second == outcome::succeeded);
    answer = {};
    const outcome third = co_await late;
    CHECK(third == outcome::succeeded);
  }));
}

TEST_CASE("a task is asked to stop when its future and its last waiter are gone") {
  journal log;
  simulate(with_scope([&](scope& inside) -> task<> {
    auto handle = inside.spawn_future(nap(log, "worker", 1h));
    auto waiter = with_timeout(2s, handle.wait());
    handle = {};
    static_cast<void>(co_await as_result(std::move(waiter)));
  }));
  CHECK(log == journal{"worker ends at 2000"});
}

TEST_CASE(
    "an exception goes to the task's future, and to the scope if the future is dropped without "
    "it") {
  const bool takes_it = GENERATE(true, false);
  const auto body = [&](scope& inside) -> task<> {
    auto doomed = inside.spawn_future(fail_after(1s, "boom"));
    const outcome seen = co_await doomed.wait();
    CHECK(seen == outcome::failed);
    if (!takes_it) co_return;
    const auto taken = co_await as_result(std::move(doomed));
    CHECK(taken.message() == "boom");
  };
  CHECK(message_thrown_by<std::runtime_error>([&] { simulate(with_scope(body)); }) ==
        (takes_it ? "nothing was thrown" : "boom"));
}

TEST_CASE("a scope of 10,000 tasks drains") {
  journal log;
  simulate(with_scope([&](scope& inside) -> task<> {
    for (int i = 0; i < 10'000; ++i) inside.spawn(nap(log, "child", 1h));
    co_await sleep_for(1s);
    inside.request_stop();
  }));
  CHECK(log == journal(10'000, "child ends at 1000"));
}

}  // namespace orrery::testing
