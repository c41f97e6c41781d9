// as_result holds the cancellation back, the shield lets the clean-up
// wait, and value() sends the cancellation on its way.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<> cool_down() {
  co_await orrery::sleep_for(2s);
  orrery::print("the oven is cool");
}

orrery::task<> bake() {
  auto baked = co_await orrery::as_result(orrery::sleep_for(60s));
  co_await orrery::shield(cool_down());
  baked.value();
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
