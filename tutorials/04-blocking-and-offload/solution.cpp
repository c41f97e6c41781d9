// offload calls the function on another thread, and the task waits.
#include <orrery/orrery.hpp>

#include <thread>

using namespace std::chrono_literals;

int develop(int negative) {
  orrery::print("developing photo {}", negative);
  std::this_thread::sleep_for(200ms);
  return negative * 100;
}

orrery::task<> print_photo(int negative) {
  const int dots = co_await orrery::offload(
      [negative] { return develop(negative); });
  orrery::print("photo {} has {} dots", negative, dots);
}

orrery::task<> answer_bell() {
  orrery::print("come in!");
  co_return;
}

orrery::task<> shop() {
  co_await orrery::when_all(print_photo(7), answer_bell());
}

int main() {
  orrery::run(shop());
}
