#include "tutorials/readme.hpp"

#include <regex>
#include <sstream>
#include <string_view>

namespace orrery::testing {

std::vector<readme_section> parse_readme(const std::string& markdown) {
  constexpr std::string_view fence = "```";
  std::vector<readme_section> sections(1);
  bool is_fenced = false;
  for (const auto& line : split_lines(markdown)) {
    if (line.starts_with(fence)) {
      is_fenced = !is_fenced;
      if (is_fenced) sections.back().blocks.push_back({line.substr(fence.size()), {}});
    } else if (is_fenced) {
      sections.back().blocks.back().text.push_back(line);
    } else if (line.starts_with("## ")) {
      sections.push_back({line, {}, {}});
    } else {
      sections.back().prose += line + '\n';
    }
  }
  return sections;
}

lines split_lines(const std::string& text) {
  lines result;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) result.push_back(line);
  return result;
}

std::vector<std::string> find_all(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1),
          std::sregex_token_iterator()};
}

}  // namespace orrery::testing
