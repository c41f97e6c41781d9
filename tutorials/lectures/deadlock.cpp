// Two transfers lock two accounts: first in one order, then in both.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;
using orrery::mutex;
using orrery::task;

task<> transfer(mutex& first, mutex& second) {
  const auto one = co_await first.lock();
  co_await orrery::sleep_for(1s);  // asks the ledger
  const auto both = co_await second.lock();
}

task<> bank() {
  mutex cash("cash");
  mutex savings("savings");

  co_await orrery::when_all(transfer(cash, savings).named("rent"),
                            transfer(cash, savings).named("wages"));
  orrery::print("Monday is done");

  co_await orrery::when_all(
      transfer(cash, savings).named("deposit"),
      transfer(savings, cash).named("withdrawal"));
  orrery::print("Tuesday is done");
}

int main() {
  try {
    orrery::run(bank(), {.clock = orrery::clock::simulated});
  } catch (const orrery::deadlock_error&) {
    orrery::print("the bank is stuck");
  }
}
