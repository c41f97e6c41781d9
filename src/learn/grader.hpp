// Compiles an answer, runs it under many schedules, and holds each run to the exercise's checks.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/files.hpp"
#include "learn/confinement.hpp"
#include "learn/exercise.hpp"

namespace orrery::learn {

struct graded_claim {
  std::string claim;
  bool holds = false;   // in every run
  std::string problem;  // empty if it holds, or if no run got far enough to tell
};

struct verdict {
  bool compiled = false;
  std::string compiler_messages;     // errors, or else warnings
  std::vector<graded_claim> claims;  // as claims_of() lists them
  std::size_t schedules = 0;
  bool tried_all = false;

  // The rest is of one run: the failing one that is nearest the usual order, or else the usual one.
  std::string schedule = "usual";
  std::string errors;
  bool has_trace = false;
  replay::step_number step = 0;  // the one that matters

  [[nodiscard]] std::size_t claims_held() const;
  [[nodiscard]] bool passed() const { return claims_held() == claims.size(); }
};

// The two that every exercise makes, and then those of its checks.
std::vector<std::string> claims_of(const exercise& asked);

struct grading_options {
  const isolation* walls = nullptr;
  bool stops_early = false;  // try no other schedule if the usual one fails
};

// Each answer needs one of its own.
class grader {
 public:
  grader(const exercise& asked, grading_options options);

  // `path` stands for the source in the compiler's messages.
  verdict grade(const std::string& source, const std::filesystem::path& path);

  // Of a program that is already built.
  verdict grade_program(const std::vector<std::string>& arguments);

  // Of the verdict's run, with the source. Replaces a trace that is there, and no other file.
  void save_trace(const std::filesystem::path& file) const;

 private:
  class schedule_runner;

  const exercise* asked_;
  grading_options options_;
  host::temporary_folder work_;
  host::exit_status kept_exit_;
};

}  // namespace orrery::learn
