// A launderette has two machines and three loads. The socks are done
// after 1 s, and still the towels find no machine free.
//
// Get all three loads washed in 3 s, without buying a third machine.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<> launderette() {
  orrery::completion_set<2> machines("machines");
  auto sheets = machines.start(orrery::sleep_for(3s));
  auto socks = machines.start(orrery::sleep_for(1s));

  co_await machines.wait_some();
  orrery::print("the socks are clean");
  auto towels = machines.start(orrery::sleep_for(2s));

  co_await machines.wait_all();
  sheets.finish();
  socks.finish();
  towels.finish();
  orrery::print("everything is clean");
}

int main() {
  orrery::run(launderette(), {.clock = orrery::clock::simulated});
}
