// A call that blocks holds up every task. Move it to another thread.
#include <orrery/orrery.hpp>

#include <thread>

using namespace std::chrono_literals;

// An ordinary slow function. It knows nothing of tasks.
int grind_beans() {
  std::this_thread::sleep_for(300ms);
  return 18;
}

orrery::task<> grind_here() {
  const int grams = grind_beans();
  orrery::print("ground {} g on the scheduler's thread", grams);
  co_return;
}

orrery::task<> grind_elsewhere() {
  const int grams = co_await orrery::offload(grind_beans);
  orrery::print("ground {} g on another thread", grams);
}

orrery::task<> greet() {
  orrery::print("good morning!");
  co_return;
}

orrery::task<> cafe() {
  co_await orrery::when_all(grind_here(), greet());
  co_await orrery::when_all(grind_elsewhere(), greet());
}

int main() {
  orrery::run(cafe(), {.clock = orrery::clock::real});
}
