// A function that pauses, and later goes on from where it was.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<int> boil_water() {
  int degrees = 20;
  while (degrees < 100) {
    orrery::print("the water is at {} degrees", degrees);
    co_await orrery::sleep_for(60s);
    degrees += 40;
    orrery::watch("degrees", degrees);
  }
  co_return degrees;
}

orrery::task<> make_tea() {
  const int degrees = co_await boil_water();
  orrery::print("pouring at {} degrees", degrees);
}

int main() {
  orrery::run(make_tea(), {.clock = orrery::clock::simulated});
}
