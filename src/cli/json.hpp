// JSON output.
#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <string>

namespace orrery::cli {

using json = nlohmann::ordered_json;

inline json text_or_null(const std::string& text) {
  return text.empty() ? json() : json(text);
}

// Writes ASCII only, so a trace's text can't drive a terminal. Broken UTF-8 becomes U+FFFD.
inline void print_json(const json& document) {
  constexpr int indent = 2;
  constexpr bool ascii_only = true;
  fmt::print("{}\n", document.dump(indent, ' ', ascii_only, json::error_handler_t::replace));
}

}  // namespace orrery::cli
