// The constructor only describes. Time counts from the first step, and
// an operation that ends in that step never suspends its task.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

class nap final : public orrery::operation<> {
 public:
  explicit nap(std::chrono::seconds length) : length_(length) {
    orrery::mark("a nap is planned");
  }

  const char* label() const noexcept override { return "nap"; }

 private:
  void drive(orrery::wake why) override {
    if (why == orrery::wake::start && length_ > 0s) {
      arm(orrery::now() + length_);
    } else {
      succeed();
    }
  }

  std::chrono::seconds length_;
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
