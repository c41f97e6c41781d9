#include "host/lessons.hpp"

#include <algorithm>
#include <fstream>
#include <system_error>

namespace orrery::host {
namespace {

constexpr std::size_t number_length = 2;

// Takes "Title" from a first line of "# NN Title".
std::string read_title(const lesson& untitled) {
  std::ifstream readme(untitled.folder / "README.md");
  std::string line;
  std::getline(readme, line);
  line.erase(line.find_last_not_of(" \r") + 1);
  const auto opening = "# " + untitled.number + " ";
  const auto start = line.find(opening);
  return start == std::string::npos ? untitled.name : line.substr(start + opening.size());
}

}  // namespace

bool lesson::is_called(std::string_view word) const {
  return word == number || "0" + std::string(word) == number || word == name ||
         word == folder.filename().string();
}

std::vector<lesson> list_lessons(const std::filesystem::path& tutorials) {
  std::vector<lesson> lessons;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(tutorials, missing)) {
    const auto name = entry.path().filename().string();
    if (name.find_first_not_of("0123456789") != number_length || name[number_length] != '-') {
      continue;
    }
    lesson found{.number = name.substr(0, number_length),
                 .name = name.substr(number_length + 1),
                 .title = {},
                 .folder = std::filesystem::weakly_canonical(tutorials) / name};
    if (!std::filesystem::is_regular_file(found.source(), missing)) continue;
    found.title = read_title(found);
    lessons.push_back(std::move(found));
  }
  std::ranges::sort(lessons, {}, &lesson::folder);
  return lessons;
}

}  // namespace orrery::host
