// Three tills add to the day's takings. But open_tills() has returned,
// and its variable is gone, before the first of them has sold anything.
//
// Give the takings a home that lasts, and print them when every till
// has closed. The tills must still work at the same time.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<> till(int number, int& takings) {
  co_await orrery::sleep_for(number * 1s);
  takings += number * 10;
}

orrery::task<> open_tills(orrery::scope& shop) {
  int takings = 0;
  for (int number = 1; number <= 3; ++number) {
    shop.spawn(till(number, takings));
  }
  orrery::print("the shop took {}", takings);
  co_return;
}

orrery::task<> day() {
  co_await orrery::with_scope(
      "shop", [&](orrery::scope& shop) { return open_tills(shop); });
}

int main() {
  orrery::run(day(), {.clock = orrery::clock::simulated});
}
