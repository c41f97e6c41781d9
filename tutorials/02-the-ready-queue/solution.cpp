// yield() sends the singer to the back of the ready queue.
#include <orrery/orrery.hpp>

#include <string>

orrery::task<> sing(std::string name) {
  for (int line = 1; line <= 3; ++line) {
    orrery::print("{} sings line {}", name, line);
    co_await orrery::yield();
  }
}

int main() {
  orrery::scheduler scheduler({.clock = orrery::clock::simulated});
  sing("hen").named("hen").start(scheduler);
  sing("owl").named("owl").start(scheduler);
  scheduler.run();
}
