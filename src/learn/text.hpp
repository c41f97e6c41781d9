// Small changes to text.
#pragma once

#include <string>
#include <string_view>

#include "cli/text.hpp"
#include "replay/names.hpp"

namespace orrery::learn {

inline std::string replaced(std::string_view text, std::string_view part, std::string_view by) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(part)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(by);
    text.remove_prefix(at + part.size());
  }
  return result.append(text);
}

// Undoes cli::paint.
inline std::string without_colour(std::string text) {
  for (std::size_t at = 0; (at = text.find('\x1b', at)) != std::string::npos;)
    text.erase(at, text.find('m', at) - at + 1);
  return text;
}

// Printable, with the margin before each line and a newline after it.
inline std::string indented(std::string_view text, std::string_view margin) {
  std::string result;
  for (const auto line : cli::lines_of(text))
    result.append(line.empty() ? "" : margin).append(replay::printable(line)).append("\n");
  return result;
}

}  // namespace orrery::learn
