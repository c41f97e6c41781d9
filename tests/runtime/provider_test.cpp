// The driver protocol, through providers that use nothing else.
#include <fcntl.h>

#include <atomic>
#include <thread>

#include "support/providers.hpp"
#include "support/runtime.hpp"

namespace orrery::testing {
namespace {

// Tries again every second, for ever.
class retry final : public composite<> {
 public:
  retry(int& attempts, duration pause) : attempts_(&attempts), pause_(pause) {}
  [[nodiscard]] const char* label() const noexcept override { return "retry"; }

 private:
  void advance(wake /*why*/) override {
    ++*attempts_;
    continue_after(waiting_, sleep_for(pause_));
  }

  int* attempts_;
  duration pause_;
  child<timer> waiting_;
};

// Passes on each wake to the next queue.
class relay final : public operation<> {
 public:
  relay(wait_queue& from, wait_queue& to) : from_(&from), to_(&to) {}
  [[nodiscard]] const char* label() const noexcept override { return "relay"; }

 private:
  void drive(wake why) override {
    if (why == wake::start) {
      arm(*from_);
    } else {
      to_->wake_all();
      succeed();
    }
  }

  wait_queue* from_;
  wait_queue* to_;
};

template <class Step>
class scripted final : public operation<> {
 public:
  explicit scripted(Step step) : step_(step) {}
  [[nodiscard]] const char* label() const noexcept override { return "scripted"; }

 private:
  void drive(wake /*why*/) override { step_(); }

  Step step_;
};

struct server {
  channel<int> requests{0};
  channel<int> responses{0};

  task<> double_one() {
    co_await sleep_for(1s);
    const int request = co_await requests.receive();
    co_await sleep_for(1s);
    co_await responses.send(2 * request);
  }
  exchange ask(int request) { return {requests, responses, request}; }
};

}  // namespace

TEST_CASE("a composite works awaited, with no set") {
  server doubler;
  CHECK(std::get<0>(simulate(when_all(doubler.ask(4), doubler.double_one()))) == 8);
}

TEST_CASE(
    "a request and then a response need two slots in all, and the child is hidden from waits and "
    "gates") {
  server doubler;
  const auto client = [&]() -> task<> {
    completion_set<3> set;
    auto asked = set.start(doubler.ask(4));
    CHECK(set.size() == 2);
    CHECK(set.active() == 1);
    auto watcher = set.start(gate::all(asked));
    const batch ended = co_await set.wait_some();
    CHECK(elapsed() == 2000);
    CHECK(ended.size() == 2);
    CHECK(set.size() == 2);
    CHECK(asked.finish() == 8);
  };
  simulate(when_all(client(), doubler.double_one()));
}

TEST_CASE("a composite with no slot for its child fails with capacity_error") {
  server doubler;
  simulate([&]() -> task<> {
    completion_set<1> set;
    auto asked = set.start(doubler.ask(4));
    CHECK_THROWS_AS(asked.finish(), capacity_error);
    CHECK(set.empty());
    co_return;
  });
}

TEST_CASE("cancellation goes through a composite's child, and drains it first") {
  server doubler;
  simulate([&]() -> task<> {
    completion_set<2> set;
    auto asked = set.start(doubler.ask(4));
    asked.cancel();
    CHECK(asked.outcome() == outcome::cancelled);
    CHECK(set.size() == 1);
    CHECK_FALSE(doubler.requests.try_receive());
    co_return;
  });
}

TEST_CASE("a result that a composite's child already has beats the cancellation") {
  server doubler;
  simulate([&]() -> task<> {
    completion_set<2> set;
    auto asked = set.start(doubler.ask(4));
    CHECK(doubler.requests.try_receive() == 4);
    co_await yield();
    CHECK(doubler.responses.try_send(8));
    asked.cancel();
    CHECK(asked.finish() == 8);
  });
}

TEST_CASE("a child's failure fails its composite") {
  server doubler;
  doubler.requests.close();
  CHECK(code_thrown_by([&] { simulate(doubler.ask(1)); }) == errc::closed);
}

TEST_CASE("one deadline spans every retry") {
  int attempts = 0;
  CHECK(code_thrown_by([&] { simulate(with_timeout(3500ms, retry(attempts, 1s))); }) ==
        std::errc::timed_out);
  CHECK(attempts == 4);
}

TEST_CASE("a composite that never has to wait starves no task") {
  int attempts = 0;
  CHECK(run(race(retry(attempts, 0s), after(1ms, 1))).index == 1);
}

TEST_CASE(
    "an operation completed from outside is drained, without blocking the thread, when it is "
    "cancelled") {
  int memory = 0;
  run([&]() -> task<> {
    completion_set<1> set;
    auto writing = set.start(slow_write(memory));
    writing.cancel();
    CHECK(writing.is_active());
    co_await set.drain();
    CHECK(memory == 1);
    CHECK(writing.outcome() == outcome::succeeded);
  });
}

TEST_CASE("abandoning an operation that still lends its memory blocks until that is given back") {
  run([]() -> task<> {
    int memory = 0;
    completion_set<1> set;
    static_cast<void>(set.start(slow_write(memory)));
    CHECK(memory == 1);
    co_return;
  });
}

TEST_CASE("an operation can wait for a descriptor, which is left as it was") {
  const pipe_ends pipe;
  const int flags = ::fcntl(pipe.reading, F_GETFL);
  run([&]() -> task<> {
    completion_set<3> set;
    auto first = set.start(ready_for(pipe.reading, readiness::readable));
    auto second = set.start(ready_for(pipe.reading, readiness::readable));
    auto called_off = set.start(ready_for(pipe.reading, readiness::readable));
    called_off.cancel();
    CHECK(called_off.is_terminal());
    co_await ready_for(pipe.writing, readiness::writable);
    co_await sleep_for(100us);
    CHECK(first.is_active());
    const std::jthread writer([&] { static_cast<void>(pipe.write_byte()); });
    const batch ended = co_await set.wait_all();
    CHECK(ended.successes() == 2);
  });
  CHECK(::fcntl(pipe.reading, F_GETFL) == flags);
  CHECK(code_thrown_by([] { run(ready_for(-1, readiness::readable)); }) ==
        std::errc::bad_file_descriptor);
}

TEST_CASE("readiness seen in the one poll of a zero timeout gets its step first") {
  const clock kind = GENERATE(clock::real, clock::simulated);
  const pipe_ends pipe;
  const auto poll = [&] {
    run(with_timeout(0s, ready_for(pipe.reading, readiness::readable)), {.clock = kind});
  };
  CHECK(code_thrown_by(poll) == std::errc::timed_out);
  REQUIRE(pipe.write_byte());
  CHECK_NOTHROW(poll());
}

TEST_CASE("a chain of 100,000 operations that wake each other does not grow the stack") {
  std::vector<wait_queue> queues(100'001);
  std::vector<relay> relays;
  relays.reserve(100'000);
  for (std::size_t index = 0; index < 100'000; ++index)
    relays.emplace_back(queues[index], queues[index + 1]);
  const auto set_off = [&]() -> task<> { co_return queues.front().wake_all(); };
  CHECK_NOTHROW(run(when_all(when_all(relays), set_off())));
}

TEST_CASE("a step that throws fails its operation, and one that does nothing is told so") {
  CHECK_THROWS_WITH(run(scripted([] { throw std::runtime_error("boom"); })), "boom");
  CHECK_CONTAINS(message_thrown_by([] { run(scripted([] {})); }),
                 "neither ended it nor armed a source");
}

TEST_CASE("an operation runs once") {
  const auto twice = []() -> task<> {
    timer once = sleep_for(1s);
    co_await once;
    co_await once;
  };
  CHECK_CONTAINS(message_thrown_by([&] { simulate(twice); }), "already started");
}

}  // namespace orrery::testing
