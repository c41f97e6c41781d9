// What Orrery throws.
#pragma once

#include <stdexcept>
#include <string_view>
#include <system_error>
#include <type_traits>

#include "orrery/core/compiler.hpp"

namespace orrery {

// Thrown at a wait, in a task that has been asked to stop, so that the task unwinds.
//
// It is not a std::exception: a handler written for errors should not swallow a cancellation.
class cancelled {};

// The program broke a rule of the library. The message names the place, the rule and the way out.
class usage_error : public std::logic_error {
 public:
  explicit usage_error(std::string_view message);
};

// A completion set has no free slot.
class capacity_error : public usage_error {
 public:
  using usage_error::usage_error;
};

// Every task was waiting, and nothing could have woken any of them.
class deadlock_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class errc {
  closed = 1,           // the channel, socket or file was closed
  unreachable,          // too few of a gate's members can still succeed
  truncated,            // the stream or file ended in the middle of what was wanted
  half_sent,            // an earlier send was cut short, so nothing can follow it
  too_long,             // no delimiter came within a reader's limit
  unknown_host,         // a name could not be looked up
  certificate_refused,  // we did not accept the peer's certificate
  tls_failed            // any other failure of TLS
};

std::error_code make_error_code(errc code) noexcept;

namespace detail {

// For a broken rule that can't be thrown, as in a destructor: prints the message and aborts.
[[noreturn]] void contract_violation(std::string_view message) noexcept;

}  // namespace detail
}  // namespace orrery

template <>
struct std::is_error_code_enum<orrery::errc> : std::true_type {};
