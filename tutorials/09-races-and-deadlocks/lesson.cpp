// Two bugs that the usual order of tasks hides. Try --seed.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<> deposit(int& balance) {
  const int seen = balance;
  co_await orrery::sleep_for(1s);
  balance = seen + 10;
  orrery::watch("balance", balance);
}

orrery::task<> cook(orrery::mutex& first, orrery::mutex& second) {
  const auto one = co_await first.lock();
  co_await orrery::sleep_for(1s);
  const auto both = co_await second.lock();
}

orrery::task<> later(orrery::task<> work) {
  co_await orrery::sleep_for(1s);
  co_await work;
}

orrery::task<> day() {
  int balance = 0;
  co_await orrery::when_all(deposit(balance).named("early"),
                            later(deposit(balance)).named("late"));
  orrery::print("the balance is {}", balance);

  orrery::mutex pan("pan");
  orrery::mutex spoon("spoon");
  co_await orrery::when_all(cook(pan, spoon).named("chef"),
                            later(cook(spoon, pan)).named("baker"));
  orrery::print("dinner is ready");
}

int main() {
  orrery::run(day(), {.clock = orrery::clock::simulated});
}
