// with_timeout and with_deadline: work that is cancelled if it takes too long.
#pragma once

#include <chrono>
#include <source_location>
#include <system_error>
#include <utility>

#include "orrery/compose/wrapper.hpp"

namespace orrery {
namespace detail {

class timeout_logic : public wrapper_base {
 public:
  [[nodiscard]] const char* label() const noexcept final { return trace::labels::timeout; }

 protected:
  explicit timeout_logic(deadline limit) noexcept : limit_(limit) {}
  timeout_logic(timeout_logic&&) noexcept = default;
  ~timeout_logic() = default;

 private:
  void drive(wake why) final {
    if (why == wake::start) {
      wrapper_base::drive(why);
      // Work that is ready at once never touches the clock or the timer queue.
      if (!has_ended()) arm(limit_.resolve());
    } else {
      has_expired_ = true;
      wrapped().request_cancel(stop_reason::timeout);
    }
  }

  void operation_ended(operation_base& ended) noexcept final {
    const bool cut_short = has_expired_ && ended.ending().result() == outcome::cancelled;
    if (!cut_short) {
      publish(ended.ending());
    } else if (cancel_reason() == stop_reason::none) {
      fail(std::make_error_code(std::errc::timed_out));
    } else {
      give_way();  // a request from outside outranks our own
    }
  }

  deadline limit_;
  bool has_expired_ = false;
};

}  // namespace detail

// Gives the work's value or its own failure. If time runs out, the work is cancelled and drained,
// and then std::system_error is thrown with std::errc::timed_out.
template <class Rep, class Period, class Work>
auto with_timeout(std::chrono::duration<Rep, Period> limit, Work work,
                  std::source_location site = std::source_location::current()) {
  return detail::wrap<detail::timeout_logic>(std::move(work), site, detail::deadline(limit));
}

template <class Number, class Work>
  requires std::is_arithmetic_v<Number>
auto with_timeout(Number limit, Work work) {
  return with_timeout(detail::refuse_bare_number(limit), std::move(work));
}

template <class Duration, class Work>
auto with_deadline(std::chrono::time_point<std::chrono::steady_clock, Duration> limit, Work work,
                   std::source_location site = std::source_location::current()) {
  return detail::wrap<detail::timeout_logic>(std::move(work), site, detail::deadline(limit));
}

}  // namespace orrery
