// Waits that follow each other add up. Waits that overlap do not.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<int> toast() {
  co_await orrery::sleep_for(2s);
  co_return 4;
}

orrery::task<int> eggs() {
  co_await orrery::sleep_for(3s);
  co_return 2;
}

orrery::task<> breakfast() {
  auto start = orrery::now();
  co_await eggs();
  co_await toast();
  orrery::print("in turn: {} s", (orrery::now() - start) / 1s);

  start = orrery::now();
  auto [boiled, slices] = co_await orrery::when_all(eggs(), toast());
  orrery::print("together: {} s", (orrery::now() - start) / 1s);
  orrery::print("{} eggs and {} slices", boiled, slices);
}

int main() {
  orrery::run(breakfast(), {.clock = orrery::clock::simulated});
}
