// A coach should leave when all three passengers are aboard. This one
// leaves with the first. And the guide, who asks when they are all
// there, would never get an answer.
//
// Mend drive(). It should not look again and again by the clock.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

class coach {
 public:
  class head_count final : public orrery::operation<int> {
   public:
    explicit head_count(coach& source) : source_(&source) {}

    const char* label() const noexcept override { return "head count"; }

   private:
    void drive(orrery::wake why) override {
      if (why == orrery::wake::start) {
        arm(source_->waiters_);
      } else {
        succeed(source_->aboard_);
      }
    }

    coach* source_;
  };

  // Gives the number of passengers, once there are three.
  [[nodiscard]] head_count full() { return head_count(*this); }

  void board() {
    ++aboard_;
    waiters_.wake_all();
  }

 private:
  int aboard_ = 0;
  orrery::wait_queue waiters_;
};

orrery::task<> passengers(coach& tour) {
  for (int count = 0; count < 3; ++count) {
    co_await orrery::sleep_for(1s);
    tour.board();
  }
}

orrery::task<> driver(coach& tour) {
  orrery::print("the coach leaves with {}", co_await tour.full());
}

orrery::task<> outing() {
  coach tour;
  co_await orrery::when_all(passengers(tour), driver(tour));
  orrery::print("the guide counts {}", co_await tour.full());
}

int main() {
  orrery::run(outing(), {.clock = orrery::clock::simulated});
}
