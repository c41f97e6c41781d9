// A small program with far more schedules than a search tries: three tellers share one account.
#pragma once

#include <orrery/orrery.hpp>

namespace bench {

inline orrery::task<> teller(orrery::mutex& till, int& balance) {
  for (int customer = 0; customer < 4; ++customer) {
    co_await orrery::sleep_for(std::chrono::seconds(1));
    const auto held = co_await till.lock();
    co_await orrery::yield();
    ++balance;
  }
}

inline void run_bank() {
  orrery::mutex till;
  int balance = 0;
  orrery::run(
      orrery::when_all(teller(till, balance), teller(till, balance), teller(till, balance)));
  orrery::print("the balance is {}", balance);
}

}  // namespace bench
