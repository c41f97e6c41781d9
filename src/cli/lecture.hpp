// The commands under `orrery lecture`.
#pragma once

#include <string>

namespace orrery::cli {

struct make_lecture_options {
  std::string notes;  // a ready lecture's name, or a file
  std::string output;
  bool force = false;
};
int make_lecture(const make_lecture_options& options);

struct import_notes_options {
  std::string trace;
  std::string notes;
  bool force = false;
};
int import_notes(const import_notes_options& options);

struct print_notes_options {
  std::string trace;
};
int print_notes(const print_notes_options& options);

struct cut_options {
  std::string trace;
  std::string from = "0";
  std::string to = "end";
  std::string output;
  bool force = false;
};
int cut_steps(const cut_options& options);

struct students_copy_options {
  std::string trace;
  std::string output;
  bool force = false;
};
int copy_for_students(const students_copy_options& options);

struct handout_options {
  std::string trace;
  std::string output;
  bool answers = false;
};
int make_handout(const handout_options& options);

}  // namespace orrery::cli
