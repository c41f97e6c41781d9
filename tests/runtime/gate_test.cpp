// Gates.
#include "support/runtime.hpp"

namespace orrery::testing {
namespace {

// Members that end after 1, 2 and 3 seconds. Those whose bit is set in `failing` fail.
template <class MakeGate>
std::pair<outcome, long> fate_of(unsigned failing, MakeGate make_gate) {
  return simulate([&]() -> task<std::pair<outcome, long>> {
    completion_set<4> set;
    std::array<started<decltype(with_timeout(1s, sleep_for(1s)))>, 3> members;
    for (unsigned index = 0; index < 3; ++index) {
      const std::chrono::seconds length(index + 1);
      set.start(members[index],
                with_timeout(length, sleep_for((failing >> index & 1U) != 0 ? 1h : length)));
    }
    auto watcher = set.start(make_gate(members[0], members[1], members[2]));
    while (watcher.is_active()) co_await set.wait_some();
    co_return std::pair(watcher.outcome(), elapsed());
  });
}

std::pair<outcome, long> opens_at(long time) {
  return {outcome::succeeded, time};
}

std::pair<outcome, long> fails_at(long time) {
  return {outcome::failed, time};
}

}  // namespace

TEST_CASE("all and some succeed whatever their members' outcomes") {
  const unsigned failing = GENERATE(0U, 0b101U, 0b111U);
  CHECK(fate_of(failing, [](auto&... all) { return gate::all(all...); }) == opens_at(3000));
  CHECK(fate_of(failing, [](auto&... all) { return gate::some(2, all...); }) == opens_at(2000));
}

TEST_CASE("the success gates count successes, and fail as soon as they can't be met") {
  const auto one = [](auto&... all) { return gate::success(all...); };
  const auto two = [](auto&... all) { return gate::successes(2, all...); };
  CHECK(fate_of(0b000, one) == opens_at(1000));
  CHECK(fate_of(0b011, one) == opens_at(3000));
  CHECK(fate_of(0b111, one) == fails_at(3000));
  CHECK(fate_of(0b010, two) == opens_at(3000));
  CHECK(fate_of(0b011, two) == fails_at(2000));
}

TEST_CASE(
    "a gate takes a slot, is in the same batch as the member that opened it, and can be a member") {
  simulate([]() -> task<> {
    completion_set<5> set;
    auto a = set.start(sleep_for(1s));
    auto b = set.start(sleep_for(2s));
    auto alarm = set.start(sleep_for(1h));
    auto both = set.start(gate::all(a, b));
    auto in_time = set.start(gate::success(both, alarm));
    CHECK(set.size() == 5);
    co_await set.wait_some();
    const batch ended = co_await set.wait_some();
    CHECK(ended.size() == 3);
    CHECK((ended.contains(b) && ended.contains(both) && ended.contains(in_time)));
  });
}

TEST_CASE("finish on a gate gives the members that had ended when it did") {
  simulate([]() -> task<> {
    completion_set<4> set;
    std::array<started<timer>, 3> timers;
    std::vector<operation_ref> members;
    for (auto& each : timers) {
      set.start(each, sleep_for(std::chrono::seconds(3 - members.size())));
      members.push_back(each);
    }
    auto quorum = set.start(gate::successes(2, members));
    co_await set.wait_all();
    const batch met = quorum.finish();
    CHECK(met.size() == 2);
    CHECK_FALSE(met.contains(timers[0]));
    auto at_once = set.start(gate::all(members));
    CHECK(at_once.finish().size() == 3);
  });
}

TEST_CASE("a gate that can't be met throws errc::unreachable") {
  simulate([]() -> task<> {
    completion_set<2> set;
    auto only = set.start(sleep_for(1s));
    auto hopeless = set.start(gate::success(only));
    only.cancel();
    CHECK(code_thrown_by([&] { hopeless.finish(); }) == errc::unreachable);
    co_return;
  });
}

TEST_CASE(
    "a gate refuses no members, a duplicate, a stale one, one of another set, and too high a "
    "count") {
  simulate([]() -> task<> {
    completion_set<3> set;
    completion_set<2> other;
    auto a = set.start(sleep_for(1s));
    auto foreign = other.start(sleep_for(1s));
    const auto refusal = [&](auto make_gate) {
      return message_thrown_by([&] { static_cast<void>(set.start(make_gate())); });
    };
    CHECK_CONTAINS(refusal([] { return gate::all(std::vector<operation_ref>{}); }), "no members");
    CHECK_CONTAINS(refusal([&] { return gate::all(a, a); }), "twice");
    CHECK_CONTAINS(refusal([&] { return gate::all(a, started<timer>{}); }), "stale");
    CHECK_CONTAINS(refusal([&] { return gate::all(a, foreign); }), "members of both");
    CHECK_CONTAINS(refusal([&] { return gate::all(foreign); }), "but is started at");
    CHECK_CONTAINS(refusal([&] { return gate::some(2, a); }), "could never open");
    CHECK_CONTAINS(refusal([&] {
                     auto described = gate::all(a);
                     a.abandon();
                     set.start(a, sleep_for(1s));
                     return described;
                   }),
                   "stale by the time it was started");
    CHECK(set.size() == 1);
    const auto awaited = co_await as_result(gate::all(a));
    CHECK_CONTAINS(awaited.message(), "A gate needs a slot of its own");
  });
}

TEST_CASE("a gate never cancels a member, when it opens or when it is cancelled") {
  simulate([]() -> task<> {
    completion_set<4> set;
    auto fast = set.start(sleep_for(1s));
    auto slow = set.start(sleep_for(1h));
    auto first = set.start(gate::success(fast, slow));
    auto both = set.start(gate::all(fast, slow));
    co_await set.wait_some();
    CHECK(first.is_terminal());
    both.cancel();
    CHECK(code_thrown_by([&] { both.finish(); }) == std::errc::operation_canceled);
    CHECK(slow.is_active());
  });
}

TEST_CASE("a member can't be finished while a gate that depends on it is active") {
  simulate([]() -> task<> {
    completion_set<3> set;
    auto fast = set.start(sleep_for(1s));
    auto slow = set.start(sleep_for(2s));
    auto both = set.start(gate::all(fast, slow));
    co_await set.wait_some();
    CHECK_CONTAINS(message_thrown_by([&] { fast.finish(); }), "still depends on it");
    CHECK_THROWS_AS(fast.consume(), usage_error);
    co_await set.wait_some();
    CHECK_NOTHROW(fast.finish());
  });
}

TEST_CASE("abandoning a member cancels the gates that depend on it") {
  simulate([]() -> task<> {
    completion_set<2> set;
    auto only = set.start(sleep_for(1s));
    auto watcher = set.start(gate::all(only));
    only.abandon();
    CHECK(watcher.outcome() == outcome::cancelled);
    co_return;
  });
}

}  // namespace orrery::testing
