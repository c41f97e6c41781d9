// Lunch takes 5 s, though neither pot needs more than 3 s.
//
// Cook both at the same time.
#include <orrery/orrery.hpp>

#include <string>

using namespace std::chrono_literals;

orrery::task<> cook(std::string dish, std::chrono::seconds time) {
  co_await orrery::sleep_for(time);
  orrery::print("the {} is done", dish);
}

orrery::task<> lunch() {
  co_await cook("rice", 3s);
  co_await cook("fish", 2s);
}

int main() {
  orrery::run(lunch(), {.clock = orrery::clock::simulated});
}
