// This tea is ready in no time at all, and tastes like it.
//
// Make steep() pause for 60 s before it counts each minute.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<int> steep() {
  int minutes = 0;
  while (minutes < 3) {
    ++minutes;
    orrery::print("minute {}", minutes);
  }
  co_return minutes;
}

orrery::task<> make_tea() {
  const int minutes = co_await steep();
  orrery::print("ready after {} minutes", minutes);
}

int main() {
  orrery::run(make_tea(), {.clock = orrery::clock::simulated});
}
