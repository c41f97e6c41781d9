#include "orrery/core/options.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstdlib>
#include <string_view>

#include "orrery/core/errors.hpp"

namespace orrery::detail {
namespace {

std::string_view variable(const char* name) {
  const char* value = ::secure_getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

options overruled_by_environment(options chosen, bool follows_a_schedule) {
  // On the real clock a schedule would not repeat a run.
  if (follows_a_schedule) {
    chosen.clock = clock::simulated;
    chosen.seed.reset();
    return chosen;
  }
  if (const std::string_view kind = variable("ORRERY_CLOCK"); !kind.empty()) {
    if (kind != "real" && kind != "simulated") {
      throw usage_error(fmt::format("ORRERY_CLOCK={} is neither `real` nor `simulated`.", kind));
    }
    chosen.clock = kind == "real" ? clock::real : clock::simulated;
  }
  if (const std::string_view digits = variable("ORRERY_SEED"); !digits.empty()) {
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), chosen.seed.emplace());
    if (error != std::errc{} || end != digits.end()) {
      throw usage_error(
          fmt::format("ORRERY_SEED={} is not a whole number from 0 to 2^64 - 1.", digits));
    }
  }
  return chosen;
}

}  // namespace orrery::detail
