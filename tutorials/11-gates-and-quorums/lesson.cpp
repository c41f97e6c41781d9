// A gate ends when enough of its members have: here, two of three.
#include <orrery/orrery.hpp>

#include <stdexcept>

using namespace std::chrono_literals;

orrery::task<> vote(std::chrono::seconds thought, bool agrees) {
  co_await orrery::sleep_for(thought);
  if (!agrees) throw std::runtime_error("no");
}

orrery::task<> chair(orrery::scope& jury) {
  orrery::completion_set<4> votes("votes");
  auto fox = votes.start(jury.spawn_future(vote(1s, true)));
  auto owl = votes.start(jury.spawn_future(vote(2s, true)));
  auto cat = votes.start(jury.spawn_future(vote(60s, true)));
  auto quorum = votes.start(orrery::gate::successes(2, fox, owl, cat));

  while (quorum.is_active()) co_await votes.wait_some();
  const auto cast = quorum.finish();
  orrery::print("carried after {} votes", cast.size());

  co_await votes.drain();
  for (auto* juror : {&fox, &owl, &cat}) {
    const auto said = juror->finish_as_result();
    orrery::print(said ? "yes" : said.failed() ? "no" : "too late");
  }
}

int main() {
  orrery::run(orrery::with_scope("jury", chair),
              {.clock = orrery::clock::simulated});
}
