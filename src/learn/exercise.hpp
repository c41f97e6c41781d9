// An exercise is a folder. docs/learn.md gives the format, which the course and homework share.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "learn/checks.hpp"
#include "replay/findings.hpp"

namespace orrery::learn {

inline constexpr const char* starter_file = "exercise.cpp";
inline constexpr const char* solution_file = "solution.cpp";
inline constexpr const char* checks_file = "checks.json";
inline constexpr const char* hints_file = "hints.md";
inline constexpr const char* readme_file = "README.md";

struct exercise {
  std::filesystem::path folder;
  std::string title;
  std::vector<check> checks;
  std::vector<replay::finding_kind> allowed_findings;
  std::vector<std::string> files;  // beside the starter: headers that it includes, and pictures
  std::size_t schedules = 50;
  std::chrono::nanoseconds time_limit = std::chrono::seconds(10);  // real time, for each run
  std::size_t megabytes = 1024;
};

bool is_exercise(const std::filesystem::path& folder);

// Throws if checks.json is wrong in any way, and says where.
exercise load_exercise(const std::filesystem::path& folder);

// The text of checks.json, without the checks that are secret.
std::string public_checks(const exercise& packed);

// The items of the numbered list in hints.md. None if there is no such file.
std::vector<std::string> hints_of(const std::filesystem::path& folder);

}  // namespace orrery::learn
