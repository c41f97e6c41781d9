// Here is a timer of our own, with two faults. Naps of 2 s and 3 s, one
// after the other, take 3 s in all. And a nap of no length suspends the
// task, though there is nothing to wait for.
//
// Mend the class, and leave afternoon() as it is.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

class nap final : public orrery::operation<> {
 public:
  explicit nap(std::chrono::seconds length)
      : until_(orrery::now() + length) {
    orrery::mark("a nap is planned");
  }

  const char* label() const noexcept override { return "nap"; }

 private:
  void drive(orrery::wake why) override {
    if (why == orrery::wake::start) {
      arm(until_);
    } else {
      succeed();
    }
  }

  orrery::time_point until_;
};

orrery::task<> afternoon() {
  nap blink(0s);
  nap doze(2s);
  nap snooze(3s);
  co_await blink;
  co_await doze;
  co_await snooze;
  orrery::print("rested");
}

int main() {
  orrery::run(afternoon(), {.clock = orrery::clock::simulated});
}
