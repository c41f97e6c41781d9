// A lesson's README, taken apart into what a test can hold to the program.
#pragma once

#include <string>
#include <vector>

namespace orrery::testing {

using lines = std::vector<std::string>;

struct fenced_block {
  std::string kind;  // the word after the opening fence
  lines text;
};

// From one heading to the next.
struct readme_section {
  std::string heading;
  std::string prose;  // all that is outside the blocks
  std::vector<fenced_block> blocks;
};

std::vector<readme_section> parse_readme(const std::string& markdown);

lines split_lines(const std::string& text);

// What the first group of `pattern` matches, each time that it does.
std::vector<std::string> find_all(const std::string& text, const std::string& pattern);

}  // namespace orrery::testing
