// The lessons that are installed: each is a folder NN-name with a README.md and a lesson.cpp.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "host/installation.hpp"

namespace orrery::host {

struct lesson {
  std::string number;  // "06"
  std::string name;    // "cancellation-drains"
  std::string title;   // "Cancellation drains", from the first line of its README
  std::filesystem::path folder;

  [[nodiscard]] std::filesystem::path source() const { return folder / "lesson.cpp"; }

  // True of "6", "06", "cancellation-drains" and "06-cancellation-drains".
  [[nodiscard]] bool is_called(std::string_view word) const;
};

// In the order of their numbers. Empty if there is no such folder.
std::vector<lesson> list_lessons(const std::filesystem::path& tutorials = tutorials_folder());

}  // namespace orrery::host
