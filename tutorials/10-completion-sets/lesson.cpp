// One task, with several operations under way at once.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<> cook() {
  orrery::completion_set<3> stove("stove");
  auto pasta = stove.start(orrery::sleep_for(3s));
  auto sauce = stove.start(orrery::sleep_for(1s));
  auto stew = stove.start(orrery::sleep_for(60s));

  auto ended = co_await stove.wait_some();
  orrery::print("{} ended, {} active", ended.size(), stove.active());
  sauce.finish();

  auto beans = stove.start(orrery::sleep_for(2s));
  orrery::print("the beans are in slot {}", beans.slot());

  ended = co_await stove.wait_some();
  orrery::print("{} ended, {} active", ended.size(), stove.active());
  pasta.finish();
  beans.finish();

  co_await stove.drain();
  stew.consume();
}

int main() {
  orrery::run(cook(), {.clock = orrery::clock::simulated});
}
