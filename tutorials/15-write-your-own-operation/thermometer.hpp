// A provider: a temperature that tasks can wait for.
#pragma once

#include <orrery/orrery.hpp>

class thermometer {
 public:
  // Succeeds, with the reading, once that is at least `wanted`.
  class warm_up final : public orrery::operation<int> {
   public:
    warm_up(thermometer& source, int wanted)
        : source_(&source), wanted_(wanted) {}

    const char* label() const noexcept override { return "warm-up"; }

   private:
    // Called at the start, and again after each new reading.
    void drive(orrery::wake /*why*/) override {
      if (source_->degrees_ >= wanted_) {
        succeed(source_->degrees_);
      } else {
        arm(source_->waiters_);
      }
    }

    thermometer* source_;
    int wanted_;
  };

  [[nodiscard]] warm_up reaches(int wanted) { return {*this, wanted}; }

  void set(int degrees) {
    degrees_ = degrees;
    waiters_.wake_all();
  }

 private:
  int degrees_ = 20;
  orrery::wait_queue waiters_;
};
