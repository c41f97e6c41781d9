// Calling a coroutine prepares the work. Awaiting it does the work.
#include <orrery/orrery.hpp>

#include <string>

using namespace std::chrono_literals;

orrery::task<> cook(std::string dish) {
  orrery::print("cooking the {}", dish);
  co_await orrery::sleep_for(1s);
}

orrery::task<> dinner() {
  auto soup = cook("soup").named("soup");
  auto rice = cook("rice").named("rice");
  auto cake = cook("cake").named("cake");
  orrery::print("three orders taken");

  co_await rice;
  co_await soup;
  orrery::print("dinner is served");
}

int main() {
  orrery::run(dinner(), {.clock = orrery::clock::simulated});
}
