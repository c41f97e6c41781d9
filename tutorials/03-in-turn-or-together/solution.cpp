// when_all starts all three, so their waits overlap.
#include <orrery/orrery.hpp>

#include <algorithm>

using namespace std::chrono_literals;

orrery::task<int> ask(int price, std::chrono::seconds delay) {
  co_await orrery::sleep_for(delay);
  co_return price;
}

orrery::task<> search() {
  auto corner = ask(14, 1s).named("corner");
  auto market = ask(11, 3s).named("market");
  auto mall = ask(12, 2s).named("mall");

  const auto [a, b, c] = co_await orrery::when_all(
      std::move(corner), std::move(market), std::move(mall));
  orrery::print("the best price is {}", std::min({a, b, c}));
}

int main() {
  orrery::run(search(), {.clock = orrery::clock::simulated});
}
