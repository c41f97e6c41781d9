// The bakery closes while a loaf is in the oven. The loaf is given up,
// as it should be. But the doors are locked with the oven still hot.
//
// Change bake() so that the oven always cools down, and nobody claims
// that the loaf is ready.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<> cool_down() {
  co_await orrery::sleep_for(2s);
  orrery::print("the oven is cool");
}

orrery::task<> bake() {
  co_await orrery::sleep_for(60s);
  co_await cool_down();
  orrery::print("the loaf is ready");
}

orrery::task<> open_up(orrery::scope& bakery) {
  bakery.spawn(bake());
  co_await orrery::sleep_for(1s);
  orrery::print("closing time");
  bakery.request_stop();
}

int main() {
  orrery::run(orrery::with_scope("bakery", open_up),
              {.clock = orrery::clock::simulated});
  orrery::print("the doors are locked");
}
