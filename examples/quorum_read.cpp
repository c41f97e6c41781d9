// A hedged quorum read: ask two of three replicas, and the third only if those are slow or fail.
// Any two replicas include one that saw the last write, so the newer of two answers is current.
#include <orrery/orrery.hpp>

#include <array>
#include <optional>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

using namespace std::chrono_literals;

struct record {
  int version = 0;
  std::string value;
};

// Stands for a server on the network.
struct replica {
  std::string name;
  orrery::duration latency;
  std::optional<record> stored;  // none if it is down
};

using cluster = std::array<replica, 3>;

constexpr auto patience = 20ms;
constexpr auto time_limit = 200ms;

orrery::task<record> ask(replica server) {
  orrery::print("  asking {}", server.name);
  co_await orrery::sleep_for(server.latency);
  if (!server.stored) throw std::runtime_error(server.name + " is down");
  co_return *server.stored;
}

orrery::task<record> gather(orrery::scope& requests, const cluster& replicas) {
  orrery::completion_set<4> set("answers");
  std::array<orrery::started<orrery::future_result<record>>, 3> answers;
  const auto start_asking = [&](std::size_t index) {
    set.start(answers[index], requests.spawn_future(ask(replicas[index])));
  };

  start_asking(0);
  start_asking(1);
  // The gate fails as soon as one of the two does, so a dead replica costs no patience.
  auto quorum = set.start(orrery::gate::successes(2, answers[0], answers[1]));
  auto hedge = set.start(orrery::sleep_for(patience));
  while (quorum.is_active() && hedge.is_active()) co_await set.wait_some();
  hedge.cancel();
  hedge.consume();

  if (quorum.outcome() != orrery::outcome::succeeded) {
    quorum.cancel();  // its members go on
    quorum.consume();
    start_asking(2);
    set.start(quorum, orrery::gate::successes(2, answers[0], answers[1], answers[2]));
    while (quorum.is_active()) co_await set.wait_some();
  }
  co_await set.drain();

  record newest;
  for (auto& answer : answers) {
    if (answer.is_empty()) continue;
    auto reply = answer.finish_as_result();
    if (reply.failed()) orrery::print("  {}", reply.message());
    if (reply && reply.value().version > newest.version) newest = std::move(reply).value();
  }
  quorum.finish();  // throws unless two have answered
  co_return newest;
}

// No request outlives the read: the scope waits for the stragglers to unwind.
orrery::task<record> quorum_read(cluster replicas) {
  const auto body = [&](orrery::scope& requests) { return gather(requests, replicas); };
  co_return co_await orrery::with_timeout(time_limit, orrery::with_scope("requests", body));
}

orrery::task<> show(std::string situation, cluster replicas) {
  orrery::print(situation);
  const auto start = orrery::now();
  auto read = co_await orrery::as_result(quorum_read(std::move(replicas)));
  const auto took = (orrery::now() - start) / 1ms;
  if (read.error() == std::errc::timed_out) {
    orrery::print("  after {} ms: out of time", took);
  } else if (read.error() == orrery::errc::unreachable) {
    orrery::print("  after {} ms: no quorum", took);
  } else {
    orrery::print("  after {} ms: {}", took, read.value().value);
  }
}

orrery::task<> tour() {
  const record stale{1, "red"};
  const record fresh{2, "green"};
  const replica east{"east", 5ms, stale};
  const replica west{"west", 10ms, fresh};
  const replica north{"north", 15ms, fresh};
  const auto slow = [](const replica& server) { return replica{server.name, 1s, server.stored}; };
  const auto down = [](const replica& server) { return replica{server.name, 1ms, {}}; };

  co_await show("all is well", {east, west, north});
  co_await show("one is slow", {east, slow(west), north});
  co_await show("one is down", {east, down(west), north});
  co_await show("two are down", {down(east), down(west), north});
  co_await show("two are slow", {east, slow(west), slow(north)});
}

int main() {
  orrery::run(tour(), {.clock = orrery::clock::simulated});
}
