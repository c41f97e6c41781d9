// Time, as the running scheduler tells it.
#pragma once

#include <chrono>
#include <cstdint>
#include <type_traits>

namespace orrery {

enum class clock : std::uint8_t {
  real,
  simulated  // starts at zero, and jumps to the next deadline when nothing else can happen
};

using duration = std::chrono::steady_clock::duration;
using time_point = std::chrono::steady_clock::time_point;

// The running scheduler's clock, or the real one where none is running.
time_point now() noexcept;

namespace detail {

// Rounds up, so that a timer is never early, and saturates, so that a huge one never wraps around.
template <class Rep, class Period>
constexpr duration to_duration(std::chrono::duration<Rep, Period> length) noexcept {
  using given = std::chrono::duration<Rep, Period>;
  if (!(length.count() > 0)) return duration::zero();
  if constexpr (std::is_integral_v<Rep> && std::ratio_divide<Period, duration::period>::den == 1) {
    using wide = std::chrono::duration<std::uint64_t, Period>;
    constexpr auto most = std::chrono::duration_cast<wide>(duration::max());
    return wide(static_cast<std::uint64_t>(length.count())) > most ? duration::max()
                                                                   : duration(length);
  } else {
    const std::chrono::duration<long double, duration::period> exact = given(length);
    return exact >= duration::max() - duration(1) ? duration::max()
                                                  : std::chrono::ceil<duration>(exact);
  }
}

template <class Number>
auto refuse_bare_number(Number /*length*/) noexcept {
  static_assert(!std::is_arithmetic_v<Number>,
                "a length of time needs a unit: write 2s or 50ms, after `using namespace "
                "std::chrono_literals;`");
  return duration::zero();
}

// A moment that is given either outright, or as a length of time from when an operation starts.
class deadline {
 public:
  template <class Rep, class Period>
  explicit constexpr deadline(std::chrono::duration<Rep, Period> length) noexcept
      : amount_(to_duration(length)), is_relative_(true) {}

  template <class Duration>
  explicit constexpr deadline(
      std::chrono::time_point<std::chrono::steady_clock, Duration> moment) noexcept
      : amount_(to_duration(moment.time_since_epoch())), is_relative_(false) {}

  [[nodiscard]] time_point resolve() const noexcept {
    const time_point origin = is_relative_ ? now() : time_point{};
    return amount_ > time_point::max() - origin ? time_point::max() : origin + amount_;
  }

 private:
  duration amount_;
  bool is_relative_;
};

}  // namespace detail
}  // namespace orrery
