// An operation keeps its slot until it is collected.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<> launderette() {
  orrery::completion_set<2> machines("machines");
  auto sheets = machines.start(orrery::sleep_for(3s));
  auto socks = machines.start(orrery::sleep_for(1s));

  co_await machines.wait_some();
  socks.finish();
  orrery::print("the socks are clean");
  auto towels = machines.start(orrery::sleep_for(2s));

  co_await machines.wait_all();
  sheets.finish();
  towels.finish();
  orrery::print("everything is clean");
}

int main() {
  orrery::run(launderette(), {.clock = orrery::clock::simulated});
}
