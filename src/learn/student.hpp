// What the student's commands and the watch have in common.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "learn/course.hpp"

namespace orrery::learn {

inline constexpr const char* last_run_file = "last-run.orr";

// Starts one if there is none here.
course open_course();

struct attempt {
  bool passed = false;
  std::vector<std::string> to_view;  // the visualizer's arguments, for a failure that left a trace
};

// Grades the student's answer, prints the feedback, and notes a pass.
attempt try_exercise(const course& taken, const std::filesystem::path& exercise);

// Prints the hints that have been given, and one more.
void give_hint(const course& taken, const std::filesystem::path& exercise);

// Says what to read and what to edit, or that all is done.
void point_to(const course& taken, const std::optional<std::filesystem::path>& exercise);

}  // namespace orrery::learn
