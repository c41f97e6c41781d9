// What the teacher's commands have in common.
#pragma once

#include <string>

#include "learn/grader.hpp"

namespace orrery::learn {

inline constexpr const char* handout_suffix = "-handout";

// A folder, or a lesson's number or name.
exercise find_exercise(const std::string& word);

// Throws, with the feedback, if the exercise's own solution does not pass.
void require_passing_solution(const exercise& asked, const grading_options& options);

// "homework" gives "homework-marks", beside it.
std::filesystem::path folder_beside(const std::filesystem::path& folder, const char* suffix);

}  // namespace orrery::learn
