// The frame keeps `minutes` while the function is paused.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<int> steep() {
  int minutes = 0;
  while (minutes < 3) {
    co_await orrery::sleep_for(60s);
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
