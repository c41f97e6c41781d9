// How a task or an operation ended, apart from its value.
//
// An error code and a cancellation are kept as plain data. They become exceptions only when someone
// asks for the value, so a timeout or a lost race neither throws nor allocates on the way.
#pragma once

#include <cstdint>
#include <exception>
#include <source_location>
#include <string>
#include <system_error>
#include <utility>

#include "orrery/trace/vocabulary.hpp"

namespace orrery {

using trace::outcome;
using trace::stop_reason;

namespace detail {

// These reach through shields: the work behind one could never finish, or must not be waited for.
constexpr bool pierces_shields(stop_reason why) noexcept {
  return why == stop_reason::deadlock || why == stop_reason::shutdown;
}

// What a task or a set hands down to the things it owns.
constexpr stop_reason passed_down(stop_reason why) noexcept {
  return pierces_shields(why) ? why : stop_reason::inherited;
}

class ending {
 public:
  void succeed() noexcept { result_ = outcome::succeeded; }
  void cancel(stop_reason why) noexcept {
    result_ = outcome::cancelled;
    why_ = why;
  }
  void fail(std::exception_ptr exception) noexcept {
    result_ = outcome::failed;
    exception_ = std::move(exception);
  }
  void fail(std::error_code error) noexcept {
    result_ = outcome::failed;
    code_ = error.value();
    category_ = &error.category();
  }

  // Inside a catch block: cancelled or failed, as the exception in flight says.
  void catch_current() noexcept;

  [[nodiscard]] outcome result() const noexcept { return result_; }
  [[nodiscard]] bool succeeded() const noexcept { return result_ == outcome::succeeded; }
  [[nodiscard]] bool failed() const noexcept { return result_ == outcome::failed; }

  // The code of a failure, also of one thrown as a std::system_error.
  [[nodiscard]] std::error_code code() const noexcept;
  [[nodiscard]] std::string message() const;

  // Throws what the ending stands for, unless it is a success.
  void check(std::source_location site) const {
    if (!succeeded()) [[unlikely]]
      raise(site);
  }
  [[noreturn]] void raise(std::source_location site) const;

 private:
  outcome result_ = outcome::pending;
  stop_reason why_ = stop_reason::none;
  [[maybe_unused]] std::uint16_t padding_ = 0;  // with no hole, making one is a few wide stores
  int code_ = 0;
  const std::error_category* category_ = nullptr;
  std::exception_ptr exception_;
};

// Throws `cancelled` in the running task, and tells the trace.
[[noreturn]] void throw_cancelled(std::source_location site);

// Tells the trace that the running task did not swallow `cancelled`, but holds it as a result.
void trace_cancellation_kept() noexcept;

}  // namespace detail
}  // namespace orrery
