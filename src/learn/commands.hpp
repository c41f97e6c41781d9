// The commands under `orrery learn`. They keep to the rules of cli/commands.hpp.
#pragma once

#include <string>

namespace orrery::learn {

struct student_options {
  std::string exercise;  // empty for the one in hand
  bool no_view = false;
};
int carry_on(const student_options& options);  // `orrery learn` itself
int list(const student_options& options);
int check_answer(const student_options& options);
int hint(const student_options& options);
int solution(const student_options& options);
int watch(const student_options& options);

struct folder_options {
  std::string folder;
  std::string output;
};
int start(const folder_options& options);
int new_exercise(const folder_options& options);
int pack(const folder_options& options);

struct marking_options {
  std::string submissions;
  std::string exercise = ".";
  std::string output;
  bool trusted = false;
};
int mark(const marking_options& options);

}  // namespace orrery::learn
