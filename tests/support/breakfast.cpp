#include <orrery/orrery.hpp>
using namespace std::chrono_literals;

orrery::task<> brew(std::string drink, std::chrono::seconds time) {
  co_await orrery::sleep_for(time);
  orrery::print("{} is ready", drink);
}

orrery::task<> breakfast(orrery::scope& kitchen) {
  kitchen.spawn(brew("tea", 3s));
  kitchen.spawn(brew, "coffee", 2s);
  co_await orrery::sleep_for(2500ms);
  kitchen.request_stop();
}

// A user's first program. Tests compile it, and know its line numbers.
int main() {
  orrery::run(orrery::with_scope("kitchen", breakfast));
}
