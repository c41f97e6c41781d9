// In steady state, no operation allocates. This program counts every call of operator new.
#include <atomic>
#include <cstdlib>
#include <new>

#include "support/programs.hpp"
#include "support/providers.hpp"
#include "support/runtime.hpp"

namespace {
std::atomic<std::size_t> allocations = 0;
}

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(size);
}

void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}

void operator delete(void* memory) noexcept {
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace orrery::testing {
namespace {

// Counts from the end of the first rounds, in which queues grow to their working size.
class steady_state {
 public:
  explicit steady_state(int rounds) : rounds_(rounds) {}

  bool has_more() {
    if (done_ == warm_up) before_ = allocations;
    after_ = allocations;
    return done_++ < warm_up + rounds_;
  }
  [[nodiscard]] std::size_t allocated() const { return after_ - before_; }

 private:
  static constexpr int warm_up = 100;
  int rounds_;
  int done_ = 0;
  std::size_t before_ = 0;
  std::size_t after_ = 0;
};

}  // namespace

TEST_CASE("the counter sees an allocation") {
  steady_state rounds(10);
  std::vector<std::unique_ptr<int>> kept(1);
  while (rounds.has_more()) kept.front() = std::make_unique<int>();
  CHECK(rounds.allocated() == 10);
}

TEST_CASE("file transfers, changes and signals allocate nothing") {
  ::setenv("ORRERY_IO_URING", GENERATE("on", "off"), 1);
  const clock kind = GENERATE(clock::real, clock::simulated);
  const temporary_folder scratch;
  steady_state rounds(300);
  const auto work = [&]() -> task<> {
    const file notes = co_await file::open(scratch / "notes", file_mode::create);
    recursive_watcher changes(scratch.path());
    signal_set signals{SIGUSR1};
    buffer_pool pool(64, 1);
    unique_buffer block = pool.try_acquire();
    while (rounds.has_more()) {
      co_await notes.write_all_at(0, "words");
      co_await with_timeout(1h, notes.read_at(0, block));
      co_await notes.size();
      co_await changes.next();
      std::raise(SIGUSR1);
      co_await signals.next();
    }
  };
  run(work(), {.clock = kind});
  CHECK(rounds.allocated() == 0);
}

TEST_CASE("a million rounds of start, wait and finish allocate nothing") {
  steady_state rounds(1'000'000);
  simulate([&]() -> task<> {
    completion_set<1> set;
    started<timer> alarm;
    while (rounds.has_more()) {
      set.start(alarm, sleep_for(1s));
      co_await set.wait_some();
      alarm.finish();
    }
  });
  CHECK(rounds.allocated() == 0);
}

TEMPLATE_TEST_CASE("channel traffic allocates nothing", "", channel<unique_buffer>,
                   shared_channel<unique_buffer>) {
  steady_state rounds(20'000);
  buffer_pool pool(64, 3);
  TestType queue(GENERATE(0U, 4U));
  const auto produce = [&]() -> task<> {
    while (rounds.has_more()) co_await queue.send(co_await pool.acquire());
    queue.close();
  };
  const auto consume = [&]() -> task<> {
    while (co_await queue.next()) {
    }
  };
  simulate(when_all(produce(), consume()));
  CHECK(rounds.allocated() == 0);
}

TEST_CASE("races, timeouts, gates, hidden children, locks and cancellation allocate nothing") {
  steady_state rounds(10'000);
  channel<int> loopback(1);
  mutex lock;
  simulate([&]() -> task<> {
    completion_set<4> set;
    while (rounds.has_more()) {
      const auto guard = co_await lock.lock();
      static_cast<void>(co_await race(lock.lock(), sleep_for(1s)));
      static_cast<void>(co_await as_result(with_timeout(1s, loopback.receive())));
      auto asked = set.start(exchange(loopback, loopback, 1));
      auto alarm = set.start(sleep_for(1h));
      auto first = set.start(gate::success(asked, alarm));
      while (first.is_active()) co_await set.wait_some();
      co_await set.drain();
    }
  });
  CHECK(rounds.allocated() == 0);
}

TEST_CASE("transfers, leases, lines and datagrams allocate nothing") {
  steady_state rounds(1000);
  auto [near, far] = socket_pair();
  datagram_socket mailbox(address::loopback());
  mailbox.connect(mailbox.local_address());
  buffered_reader reader(far);
  buffer_pool pool(64, 1);
  run([&]() -> task<> {
    for (std::string line; rounds.has_more();) {
      unique_buffer buffer = co_await pool.acquire();
      co_await when_all(reader.read_line(line), reader.read_line(line),
                        near.send_all("a line too long to lie inside a string\nand another\n"));
      static_cast<void>(co_await as_result(with_timeout(0s, near.receive(buffer))));
      co_await when_all(mailbox.receive(buffer), mailbox.send("packet"));
    }
  });
  CHECK(rounds.allocated() == 0);
}

TEST_CASE("waiting for a descriptor, and an offload, allocate nothing") {
  steady_state rounds(1000);
  const pipe_ends pipe;
  thread_pool pool(1);
  run([&]() -> task<> {
    while (rounds.has_more()) {
      static_cast<void>(co_await race(ready_for(pipe.reading, readiness::readable),
                                      ready_for(pipe.writing, readiness::writable)));
      co_await offload(pool, [] {});
    }
  });
  CHECK(rounds.allocated() == 0);
}

}  // namespace orrery::testing
