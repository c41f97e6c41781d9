// What is a deadlock, and what only looks like one.
#include "explain/findings.hpp"
#include "network/network.hpp"

namespace orrery::testing {
namespace {

using trace::direction;

task<> take_both(mutex& first, mutex& second, duration pause = 1s) {
  const auto one = co_await first.lock();
  co_await sleep_for(pause);
  const auto two = co_await second.lock();
}

task<> tick_for_a_while() {
  for (int tick = 0; tick < 10; ++tick) co_await sleep_for(1s);
}

// Takes one direction's lease, waits for a byte if that is the receiving one, and wants the other.
class grab_leases final : public transport_operation<> {
 public:
  grab_leases(const stream& over, direction first) : operation(over), first_(first) {}
  [[nodiscard]] const char* label() const noexcept override { return "grab"; }

 private:
  void advance() override {
    if (!try_lease(first_)) return;
    if (first_ == direction::receive && !try_receive_exactly(byte_, received_)) return;
    if (try_lease(direction::send) && try_lease(direction::receive)) succeed();
  }

  direction first_;
  std::string byte_ = " ";
  std::size_t received_ = 0;
};

}  // namespace

TEST_CASE("two locks taken in opposite orders are a deadlock, and in one order are none") {
  const auto dinner = [](bool is_mended) {
    return [is_mended]() -> task<> {
      mutex pan("pan");
      mutex spoon("spoon");
      task<> baker = is_mended ? take_both(pan, spoon) : take_both(spoon, pan);
      co_await when_all(take_both(pan, spoon).named("chef"), std::move(baker).named("baker"));
    };
  };
  const std::string message = only_finding("deadlock", dinner(false));
  CHECK_CONTAINS(message,
                 "chef #3 waits for mutex \"spoon\", held by baker #2 (deadlock_test.cpp:");
  CHECK_CONTAINS(message, "baker #2 waits for mutex \"pan\", held by chef #3 (deadlock_test.cpp:");
  check_innocent(dinner(true));
}

TEST_CASE("a cycle among a few tasks is found while others run on, at the step that closed it") {
  const auto recorded = recording_of(program_of([](scope& inside) -> task<> {
    auto& pan = inside.make<mutex>("pan");
    auto& spoon = inside.make<mutex>("spoon");
    inside.spawn(take_both(pan, spoon));
    inside.spawn(take_both(spoon, pan));
    for (int bystander = 0; bystander < 500; ++bystander) inside.spawn(take_both(pan, spoon));
    co_await tick_for_a_while();
    inside.request_stop();
  }));
  const auto found = findings_of(recorded);
  REQUIRE(found.size() == 1);
  CHECK_CONTAINS(found[0].message, "2 tasks wait for each other");
  CHECK(found[0].count == 1);
  CHECK(recorded.time_at(found[0].step) == 1s);
}

TEST_CASE("to join a task that needs one's own lock is a deadlock") {
  const auto parent = [](bool is_mended) {
    return [is_mended](scope& inside) -> task<> {
      auto& lock = inside.make<mutex>("ledger");
      auto& other = inside.make<mutex>();
      inside.spawn([&inside, &lock, &other, is_mended]() -> task<> {
        std::optional guard(co_await lock.lock());
        auto child = inside.spawn_future(take_both(other, lock));
        if (is_mended) guard.reset();
        co_await std::move(child);
      });
      co_await tick_for_a_while();
      inside.request_stop();
    };
  };
  CHECK_CONTAINS(only_finding("deadlock", parent(false)), "the result of take_both");
  check_innocent(parent(true));
}

TEST_CASE("to lock a mutex twice is a deadlock") {
  CHECK_CONTAINS(only_finding("deadlock",
                              []() -> task<> {
                                mutex only;
                                co_await with_timeout(1h, take_both(only, only));
                              }),
                 "A task waits for itself");
}

TEST_CASE("two leases taken in opposite orders are a deadlock") {
  const auto talk = [](direction second_begins_with) {
    return [second_begins_with](scope& inside) -> task<> {
      auto& ends = inside.make<both_ends>(co_await tcp_pair());
      inside.spawn([&ends]() -> task<> { co_await grab_leases(ends.near, direction::receive); });
      inside.spawn([&ends, second_begins_with]() -> task<> {
        co_await grab_leases(ends.near, second_begins_with);
      });
      co_await sleep_for(1s);
      co_await ends.far.send_all("ab");
      co_await tick_for_a_while();
      inside.request_stop();
    };
  };
  const std::string message = only_finding("deadlock", talk(direction::send));
  CHECK_CONTAINS(message, "the send lease of");
  CHECK_CONTAINS(message, "the receive lease of");
  CHECK(findings_in(recording_of(program_of(talk(direction::receive)))).empty());
}

TEST_CASE("a channel that nobody closes is a deadlock once nothing else can happen") {
  const auto wash = [](bool closes) {
    return [closes](scope& inside) -> task<> {
      auto& rack = inside.make<channel<int>>("rack", 1);
      inside.spawn([&rack]() -> task<> {
        while (co_await rack.next()) {
        }
      });
      co_await rack.send(1);
      if (closes) rack.close();
    };
  };
  CHECK_CONTAINS(only_finding("deadlock", wash(false)), "waits for an item from channel \"rack\"");
  check_innocent(wash(true));
}

TEST_CASE("a lock that is waited for with a way out is no deadlock") {
  const int way_out = GENERATE(0, 1, 2, 3);
  check_innocent([way_out](scope& inside) -> task<> {
    const auto lock_of = [](mutex& wanted) -> task<> { const auto held = co_await wanted.lock(); };
    const auto polite = [way_out, lock_of](mutex& first, mutex& second) -> task<> {
      const auto one = co_await first.lock();
      co_await sleep_for(1s);
      if (way_out == 0) (void)co_await as_result(with_timeout(1s, second.lock()));
      if (way_out == 1) (void)co_await as_result(with_timeout(1s, lock_of(second)));
      if (way_out == 2) (void)co_await race(sleep_for(1s), lock_of(second));
      if (way_out == 3) {
        completion_set<2> set;
        const auto alarm = set.start(sleep_for(1s));
        const auto lock = set.start(second.lock());
        co_await set.wait_some();
      }
    };
    auto& pan = inside.make<mutex>();
    auto& spoon = inside.make<mutex>();
    inside.spawn(take_both(pan, spoon));
    co_await polite(spoon, pan);
  });
}

TEST_CASE("a wait with a way out is no deadlock when a stop takes the way out first") {
  check_innocent([](scope& inside) -> task<> {
    auto& pan = inside.make<mutex>();
    auto& spoon = inside.make<mutex>();
    inside.spawn([&]() -> task<> {
      const auto one = co_await spoon.lock();
      co_await sleep_for(1s);
      (void)co_await race(sleep_for(1h), pan.lock());
    });
    inside.spawn(take_both(pan, spoon));
    co_await sleep_for(5s);
    inside.request_stop();
  });
}

TEST_CASE("tasks that are idle for long, or wait for each other's messages, are no deadlock") {
  check_innocent([](scope& inside) -> task<> {
    auto& there = inside.make<channel<int>>(1);
    auto& back = inside.make<channel<int>>(1);
    const auto relay = [](channel<int>& from, channel<int>& to) -> task<> {
      co_await to.send(co_await from.receive());
      (void)co_await from.receive();
      (void)co_await from.receive();
    };
    inside.spawn(relay(there, back));
    inside.spawn(relay(back, there));
    co_await there.send(1);
    co_await sleep_for(24h);
    inside.request_stop();
  });
}

}  // namespace orrery::testing
