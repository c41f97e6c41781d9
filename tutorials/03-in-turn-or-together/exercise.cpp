// Three shops are asked for a price. The slowest takes 3 s to answer,
// yet the search takes 6 s.
//
// Change search() so that it takes 3 s. Leave the shops as they are.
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

  const int a = co_await corner;
  const int b = co_await market;
  const int c = co_await mall;
  orrery::print("the best price is {}", std::min({a, b, c}));
}

int main() {
  orrery::run(search(), {.clock = orrery::clock::simulated});
}
