// The hen and the owl should sing a round, line by line. But the hen
// sings her whole song before the owl gets a note in.
//
// Change sing() so that they take turns, and no time passes.
#include <orrery/orrery.hpp>

#include <string>

orrery::task<> sing(std::string name) {
  for (int line = 1; line <= 3; ++line) {
    orrery::print("{} sings line {}", name, line);
  }
  co_return;
}

int main() {
  orrery::scheduler scheduler({.clock = orrery::clock::simulated});
  sing("hen").named("hen").start(scheduler);
  sing("owl").named("owl").start(scheduler);
  scheduler.run();
}
