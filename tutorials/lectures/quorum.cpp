// A write counts once two of four replicas have it.
#include <orrery/orrery.hpp>

#include <stdexcept>

using namespace std::chrono_literals;
using orrery::task;

task<> store(std::chrono::seconds delay, bool works) {
  co_await orrery::sleep_for(delay);
  if (!works) throw std::runtime_error("disk full");
}

task<> client(orrery::scope& cluster) {
  orrery::completion_set<5> acks("acks");
  auto send = [&](const char* to, task<> work) {
    return cluster.spawn_future(std::move(work).named(to));
  };
  auto oslo = acks.start(send("oslo", store(1s, true)));
  auto lima = acks.start(send("lima", store(2s, false)));
  auto pune = acks.start(send("pune", store(3s, true)));
  auto suva = acks.start(send("suva", store(60s, true)));
  auto quorum =
      acks.start(orrery::gate::successes(2, oslo, lima, pune, suva));

  while (quorum.is_active()) co_await acks.wait_some();
  quorum.finish();
  orrery::print("the write is safe");

  co_await acks.drain();
  for (auto* ack : {&oslo, &lima, &pune, &suva}) {
    const auto reply = ack->finish_as_result();
    orrery::print(reply            ? "stored"
                  : reply.failed() ? "failed"
                                   : "cancelled");
  }
}

int main() {
  orrery::run(orrery::with_scope("cluster", client),
              {.clock = orrery::clock::simulated});
}
