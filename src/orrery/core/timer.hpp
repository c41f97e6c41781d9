// Waiting for time to pass. This is the smallest provider there is, and a good one to read first.
#pragma once

#include <chrono>

#include "orrery/core/operation.hpp"

namespace orrery {

class [[nodiscard("a timer does nothing until you co_await it")]] timer final : public operation<> {
 public:
  explicit timer(detail::deadline when) noexcept : when_(when) {}

  [[nodiscard]] const char* label() const noexcept override { return trace::labels::timer; }

 private:
  void drive(wake why) override {
    if (why == wake::start) {
      arm(when_.resolve());
    } else {
      succeed();
    }
  }

  detail::deadline when_;
};

// The time counts from when the operation starts, not from this call.
template <class Rep, class Period>
timer sleep_for(std::chrono::duration<Rep, Period> length) noexcept {
  return timer(detail::deadline(length));
}

template <class Number>
  requires std::is_arithmetic_v<Number>
timer sleep_for(Number length) noexcept {
  return sleep_for(detail::refuse_bare_number(length));
}

template <class Duration>
timer sleep_until(std::chrono::time_point<std::chrono::steady_clock, Duration> moment) noexcept {
  return timer(detail::deadline(moment));
}

}  // namespace orrery
