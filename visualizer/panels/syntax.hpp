// Splits C++ source into printable lines, and says how each character is coloured.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::visualizer {

enum class token : std::uint8_t { plain, keyword, suspension, literal, comment };

struct source_line {
  std::string text;
  std::vector<token> tokens;  // one for each byte
};

// Takes CRLF, tabs and a byte order mark.
std::vector<source_line> colour_source(std::string_view source);

}  // namespace orrery::visualizer
