// One task runs at a time. The others queue for their turn.
#include <orrery/orrery.hpp>

#include <string>

using namespace std::chrono_literals;

orrery::task<> chat(std::string name) {
  orrery::print("{}: hello", name);
  co_await orrery::yield();
  orrery::print("{}: goodbye", name);
}

orrery::task<> doze() {
  orrery::print("cat: yawn");
  co_await orrery::sleep_for(1s);
  orrery::print("cat: did I miss anything?");
}

int main() {
  orrery::scheduler scheduler({.clock = orrery::clock::simulated});
  doze().named("cat").start(scheduler);
  chat("hen").named("hen").start(scheduler);
  chat("owl").named("owl").start(scheduler);
  orrery::print("main: nobody has run yet");
  scheduler.run();
}
