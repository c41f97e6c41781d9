// A full channel makes a fast sender wait for a slow receiver.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<> washer(orrery::channel<int>& rack) {
  for (int plate = 1; plate <= 5; ++plate) {
    co_await rack.send(plate);
    orrery::print("washed {}", plate);
  }
  rack.close();
}

orrery::task<> dryer(orrery::channel<int>& rack) {
  while (auto plate = co_await rack.next()) {
    co_await orrery::sleep_for(1s);
    orrery::print("dried {}", *plate);
  }
}

orrery::task<> wash_up() {
  orrery::channel<int> rack("rack", 2);
  co_await orrery::when_all(washer(rack), dryer(rack));
}

int main() {
  orrery::run(wash_up(), {.clock = orrery::clock::simulated});
}
