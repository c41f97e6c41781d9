// A scope does not end until every task that was spawned in it has.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<> pick(int row, int& basket) {
  co_await orrery::sleep_for(row * 1s);
  basket += 10;
  orrery::print("row {} is picked: {} apples so far", row, basket);
}

orrery::task<> send_pickers(orrery::scope& orchard) {
  int& basket = orchard.make<int>(0);
  for (int row = 1; row <= 3; ++row) {
    orchard.spawn(pick(row, basket));
  }
  orrery::print("the pickers are on their way");
  co_return;
}

orrery::task<> harvest() {
  co_await orrery::with_scope("orchard", send_pickers);
  orrery::print("the harvest is in");
}

int main() {
  orrery::run(harvest(), {.clock = orrery::clock::simulated});
}
