// What is made before with_scope outlives every task in the scope, and
// what comes after it sees all their work.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<> till(int number, int& takings) {
  co_await orrery::sleep_for(number * 1s);
  takings += number * 10;
}

orrery::task<> open_tills(orrery::scope& shop, int& takings) {
  for (int number = 1; number <= 3; ++number) {
    shop.spawn(till(number, takings));
  }
  co_return;
}

orrery::task<> day() {
  int takings = 0;
  co_await orrery::with_scope("shop", [&](orrery::scope& shop) {
    return open_tills(shop, takings);
  });
  orrery::print("the shop took {}", takings);
}

int main() {
  orrery::run(day(), {.clock = orrery::clock::simulated});
}
