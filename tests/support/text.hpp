// Matchers for what a program wrote. Catch2's own changed their names between versions 2 and 3.
#pragma once

#include <string>

#include "support/catch.hpp"

namespace orrery::testing {

inline auto has(const std::string& part) {
  return Catch::Matchers::Predicate<std::string>(
      [part](const std::string& text) { return text.find(part) != std::string::npos; },
      "contains \"" + part + "\"");
}

}  // namespace orrery::testing
