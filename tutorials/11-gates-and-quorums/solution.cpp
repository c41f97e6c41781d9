// gate::successes counts only the members that succeed.
#include <orrery/orrery.hpp>

#include <stdexcept>

using namespace std::chrono_literals;

orrery::task<> store(std::chrono::seconds delay, bool is_broken) {
  co_await orrery::sleep_for(delay);
  if (is_broken) throw std::runtime_error("bad sector");
}

orrery::task<> save(orrery::scope& disks, bool is_bad_day) {
  orrery::completion_set<5> writes("writes");
  auto a = writes.start(disks.spawn_future(store(1s, false)));
  auto b = writes.start(disks.spawn_future(store(2s, is_bad_day)));
  auto c = writes.start(disks.spawn_future(store(3s, false)));
  auto d = writes.start(disks.spawn_future(store(60s, false)));

  auto enough = writes.start(orrery::gate::successes(2, a, b, c, d));
  while (enough.is_active()) co_await writes.wait_some();
  orrery::print("copies: {}", enough.finish().successes());

  co_await writes.drain();
  for (auto* each : {&a, &b, &c, &d}) each->consume();
}

orrery::task<> two_days(orrery::scope& disks) {
  co_await save(disks, false);
  co_await save(disks, true);
}

int main() {
  orrery::run(orrery::with_scope("disks", two_days),
              {.clock = orrery::clock::simulated});
}
