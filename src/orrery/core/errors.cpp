#include "orrery/core/errors.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace orrery {
namespace {

class category final : public std::error_category {
 public:
  [[nodiscard]] const char* name() const noexcept override { return "orrery"; }
  [[nodiscard]] std::string message(int code) const override {
    switch (errc{code}) {
      case errc::closed: return "closed";
      case errc::unreachable: return "too few of the gate's members can still succeed";
      case errc::truncated: return "truncated: it ended before it was complete";
      case errc::half_sent: return "an earlier send was cut short in the middle of its message";
      case errc::too_long: return "no delimiter came within the reader's limit";
      case errc::unknown_host: return "the name could not be looked up";
      case errc::certificate_refused: return "the peer's certificate was refused";
      case errc::tls_failed: return "TLS failed";
    }
    return "unknown error";
  }
};

}  // namespace

usage_error::usage_error(std::string_view message)
    : std::logic_error(fmt::format("orrery: {}", message)) {}

std::error_code make_error_code(errc code) noexcept {
  static const category ours;
  return {static_cast<int>(code), ours};
}

void detail::contract_violation(std::string_view message) noexcept {
  std::fputs(fmt::format("orrery: {}\n", message).c_str(), stderr);
  std::abort();
}

}  // namespace orrery
