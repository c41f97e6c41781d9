// An operation of our own, used like any of the library's.
#include <orrery/orrery.hpp>

#include "thermometer.hpp"

using namespace std::chrono_literals;

orrery::task<> heat(thermometer& oven) {
  for (int degrees = 100; degrees <= 200; degrees += 50) {
    co_await orrery::sleep_for(1s);
    oven.set(degrees);
  }
}

orrery::task<> bake(thermometer& oven) {
  const int degrees = co_await oven.reaches(120);
  orrery::print("the bread goes in at {}", degrees);

  const auto hotter = co_await orrery::as_result(
      orrery::with_timeout(5s, oven.reaches(300)));
  if (!hotter) orrery::print("too cool for pizza");
}

orrery::task<> bakery() {
  thermometer oven;
  co_await orrery::when_all(heat(oven), bake(oven));
}

int main() {
  orrery::run(bakery(), {.clock = orrery::clock::simulated});
}
