// A scope that is asked to stop: the coffee is ready in time, and the tea is cancelled.
#include <orrery/orrery.hpp>

#include <chrono>
#include <string>

using namespace std::chrono_literals;

orrery::task<> brew(std::string drink, std::chrono::seconds time) {
  co_await orrery::sleep_for(time);
  orrery::print("{} is ready", drink);
}

orrery::task<> breakfast(orrery::scope& kitchen) {
  kitchen.spawn(brew("tea", 3s));
  kitchen.spawn(brew, "coffee", 2s);  // a callable and its arguments live as long as the task
  co_await orrery::sleep_for(2500ms);
  kitchen.request_stop();  // with_scope returns once the tea has unwound
}

int main() {
  orrery::run(orrery::with_scope("kitchen", breakfast));
}
