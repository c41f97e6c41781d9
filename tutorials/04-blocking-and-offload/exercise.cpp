// While develop() works on a photo, the shop's bell goes unanswered.
//
// develop() comes from a library, so you can't change it. Change
// print_photo() so that it no longer holds up the other task.
#include <orrery/orrery.hpp>

#include <thread>

using namespace std::chrono_literals;

int develop(int negative) {
  orrery::print("developing photo {}", negative);
  std::this_thread::sleep_for(200ms);
  return negative * 100;
}

orrery::task<> print_photo(int negative) {
  const int dots = develop(negative);
  orrery::print("photo {} has {} dots", negative, dots);
  co_return;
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
