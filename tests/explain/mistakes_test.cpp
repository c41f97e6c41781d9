// The findings about turns, lifetimes and cancellation: each mistake, its cure and its look-alikes.
#include <ctime>

#include "explain/findings.hpp"

namespace orrery::testing {
namespace {

// Until the thread has had this much of the processor, however busy the machine is.
void compute_for(std::chrono::nanoseconds length) {
  const auto used = [] {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
  for (const auto end = used() + length; used() < end;) {
  }
}

task<> add_later(int& total) {
  co_await sleep_for(1s);
  (void)&total;
}

task<> lend(async_scope& jobs, bool joins) {
  int total = 0;
  jobs.spawn(add_later(total));
  if (joins) co_await jobs.join();
}

// Gives way only a turn of the loop after it is asked to, as a request to the kernel does.
class slow_to_let_go final : public operation<> {
 public:
  [[nodiscard]] const char* label() const noexcept override { return "slow write"; }

 private:
  void drive(wake why) override {
    if (why == wake::start) {
      arm(outside::work);
    } else {
      give_way();
    }
  }
  void on_cancel(stop_reason /*why*/) noexcept override { wake_from_outside(); }
};

template <class Work>
auto stopped_after_a_second(Work work) {
  return [work](scope& inside) -> task<> {
    inside.spawn(work);
    co_await sleep_for(1s);
    inside.request_stop();
  };
}

}  // namespace

TEST_CASE("a task that sleeps or computes on the scheduler's thread blocks it") {
  const std::string sleeper = only_finding("blocked_scheduler", []() -> task<> {
    mark("before");
    std::this_thread::sleep_for(700ms);
    co_await yield();
  });
  CHECK_CONTAINS(sleeper, "in a call that blocks, between mistakes_test.cpp:");
  CHECK_CONTAINS(only_finding("blocked_scheduler",
                              []() -> task<> {
                                compute_for(400ms);
                                co_return;
                              }),
                 "computing");
}

TEST_CASE("offloaded work, a long wait and a loop that yields block nothing") {
  const auto polite = []() -> task<> {
    co_await offload([] { std::this_thread::sleep_for(200ms); });
    co_await sleep_for(200ms);
    for (int part = 0; part < 100; ++part) {
      compute_for(2ms);
      co_await yield();
    }
  };
  CHECK(findings_in(recording_of(program_of(polite, {}))).empty());
}

TEST_CASE("a task that outlives the frame it borrows from has a dangling borrow") {
  const auto program = [](bool joins) {
    return [joins]() -> task<> {
      async_scope jobs;
      co_await lend(jobs, joins);
      co_await jobs.join();
    };
  };
  CHECK_CONTAINS(only_finding("dangling_borrow", program(false)),
                 "lend ends, and its locals with it, while add_later");
  check_innocent(program(true));
}

TEST_CASE("a borrow that with_scope refuses is found too, and one from further out is not") {
  CHECK_CONTAINS(only_finding("dangling_borrow",
                              [](scope& inside) -> task<> {
                                int total = 0;
                                inside.spawn(add_later(total));
                                co_return;
                              }),
                 "spawn() refuses it");
  check_innocent([]() -> task<> {
    int total = 0;
    co_await with_scope([&total](scope& inside) -> task<> {
      inside.spawn(add_later(total));
      inside.spawn(add_later(inside.make<int>(0)));
      co_return;
    });
  });
}

TEST_CASE("a scope that is joined, or was never used, is not unjoined") {
  check_innocent([]() -> task<> {
    const async_scope unused;
    async_scope used;
    used.spawn([]() -> task<> { co_await sleep_for(1s); });
    used.request_stop();
    co_await used.join();
  });
}

TEST_CASE("to catch `cancelled` and return swallows it, and to throw it again does not") {
  const auto worker = [](bool throws_again) {
    return stopped_after_a_second([throws_again]() -> task<> {
      try {
        co_await sleep_for(1h);
      } catch (...) {
        if (throws_again) throw;
      }
    });
  };
  CHECK_CONTAINS(only_finding("swallowed_cancellation", worker(false)), "mistakes_test.cpp:");
  check_innocent(worker(true));
}

TEST_CASE("a cancellation is swallowed in the frame that returns, whatever its parent does next") {
  CHECK_CONTAINS(only_finding("swallowed_cancellation", stopped_after_a_second([]() -> task<> {
                                const auto careless = []() -> task<> {
                                  try {
                                    (void)co_await after(1h, 1);
                                  } catch (const cancelled&) {  // NOLINT(bugprone-empty-catch)
                                  }
                                };
                                co_await careless().named("careless");
                                co_await sleep_for(1h);
                              })),
                 "careless, in ");
}

TEST_CASE("clean-up, a result and another exception do not swallow a cancellation") {
  const int way = GENERATE(0, 1, 2, 3);
  check_innocent(stopped_after_a_second([way]() -> task<> {
    if (way == 0) (void)co_await as_result(sleep_for(1h));
    if (way == 1) (void)co_await as_result(after(1h, 1));
    if (way < 2) co_return;
    std::exception_ptr caught;
    try {
      (void)co_await after(1h, 1);
    } catch (const cancelled&) {
      if (way == 2) throw std::runtime_error("interrupted");
      caught = std::current_exception();
    }
    co_await [](int value) -> task<> { (void)co_await shield(after(1s, value)); }(1);
    std::rethrow_exception(caught);
  }));
}

TEST_CASE("a long wait behind a shield makes a slow drain, unless it has a time limit") {
  const auto tidy = [](duration limit) {
    return stopped_after_a_second([limit]() -> task<> {
      result<> slept = co_await as_result(sleep_for(1h));
      (void)co_await shield(as_result(with_timeout(limit, after(60s, 1).named("flush"))));
      slept.value();
    });
  };
  const std::string message = only_finding("slow_drain", tidy(1h));
  CHECK_CONTAINS(message, "The drain took 60 s. flush");
  check_innocent(tidy(2s));
}

TEST_CASE("a stop that also reaches a task spawned much later is no slow drain") {
  check_innocent([]() -> task<> {
    async_scope jobs;
    jobs.request_stop();
    co_await sleep_for(1h);
    jobs.spawn([]() -> task<> { co_await sleep_for(1h); });
    co_await jobs.join();
  });
}

TEST_CASE("to destroy an operation that can't let go at once is a blocking drain") {
  const auto writer = [](bool drains) {
    return [drains]() -> task<> {
      completion_set<2> set;
      const auto write = set.start(slow_to_let_go());
      const auto alarm = set.start(sleep_for(1h));
      if (drains) co_await set.drain();
    };
  };
  CHECK_CONTAINS(only_finding("blocking_drain", writer(false)), "destroys a slow write");
  check_innocent(writer(true));
}

TEST_CASE("a mistake that is made many times at one line is one finding") {
  const auto found = findings_of(recording_of(program_of([]() -> task<> {
    for (int round = 0; round < 50; ++round) (void)after(1s, round);
    co_return;
  })));
  REQUIRE(found.size() == 1);
  CHECK(found[0].count == 50);
}

}  // namespace orrery::testing
