// The shirts leave this laundry ironed, then dried, and still dirty.
//
// Have them washed, dried and ironed, in that order.
#include <orrery/orrery.hpp>

#include <string>

using namespace std::chrono_literals;

orrery::task<> treat(std::string result) {
  co_await orrery::sleep_for(1s);
  orrery::print("the shirts are {}", result);
}

orrery::task<> laundry() {
  auto washing = treat("washed").named("washing");
  auto drying = treat("dried").named("drying");
  co_await treat("ironed").named("ironing");
  co_await drying;
}

int main() {
  orrery::run(laundry(), {.clock = orrery::clock::simulated});
}
