// when_all starts both, so their waits overlap.
#include <orrery/orrery.hpp>

#include <string>

using namespace std::chrono_literals;

orrery::task<> cook(std::string dish, std::chrono::seconds time) {
  co_await orrery::sleep_for(time);
  orrery::print("the {} is done", dish);
}

orrery::task<> lunch() {
  co_await orrery::when_all(cook("rice", 3s), cook("fish", 2s));
}

int main() {
  orrery::run(lunch(), {.clock = orrery::clock::simulated});
}
