// `orrery learn new` and `orrery learn pack`: writing an exercise, and handing it out.
#include "learn/homework.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/terminal.hpp"
#include "host/lessons.hpp"
#include "learn/commands.hpp"
#include "learn/feedback.hpp"
#include "learn/files.hpp"
#include "learn/text.hpp"

namespace orrery::learn {
namespace {

namespace fs = std::filesystem;

verdict grade_own_file(const exercise& asked, const char* name, const grading_options& options) {
  return grader(asked, options).grade(host::read_file(asked.folder / name), asked.folder / name);
}

std::string as_typed(const fs::path& path) {
  return replay::printable(cli::for_the_shell(cli::shown(path)));
}

}  // namespace

exercise find_exercise(const std::string& word) {
  if (!is_exercise(word)) {
    for (const host::lesson& lesson : host::list_lessons()) {
      if (lesson.is_called(word)) return load_exercise(lesson.folder);
    }
  }
  return load_exercise(word);
}

void require_passing_solution(const exercise& asked, const grading_options& options) {
  const verdict graded = grade_own_file(asked, solution_file, options);
  if (graded.passed()) return;
  throw std::runtime_error(
      fmt::format("{} does not pass its own checks, so nothing was written.\n{}",
                  cli::shown(asked.folder / solution_file), feedback_of(graded, false)));
}

fs::path folder_beside(const fs::path& folder, const char* suffix) {
  return fs::canonical(folder) += suffix;
}

int new_exercise(const folder_options& options) {
  const fs::path folder = options.folder;
  if (folder.empty()) throw std::runtime_error("name the folder to make");
  require_unused(folder, "Name a new folder.");
  const exercise model = load_exercise(host::tutorials_folder() / "homework");
  for (const char* name : {readme_file, starter_file, solution_file, checks_file, hints_file})
    add_file(folder / name, host::read_file(model.folder / name));
  fmt::print(
      "{0} now holds a small exercise that works. Make it your own:\n"
      "  README.md     the task, for the student\n"
      "  exercise.cpp  what they start from\n"
      "  solution.cpp  a right answer, which stays with you\n"
      "  checks.json   what a right answer does (docs/learn.md has the format)\n"
      "  hints.md      a numbered list, given out one item at a time\n"
      "To test it and hand it out: orrery learn pack {0}\n",
      as_typed(folder));
  return 0;
}

int pack(const folder_options& options) {
  const exercise asked = find_exercise(options.folder);
  fs::path output = options.output;
  if (output.empty()) {
    output = is_exercise(options.folder) ? folder_beside(asked.folder, handout_suffix)
                                         : asked.folder.filename() += handout_suffix;
  }
  require_unused(output, "Remove it, or give -o another name.");

  require_passing_solution(asked, {});
  const verdict starter = grade_own_file(asked, starter_file, {});
  if (starter.passed()) {
    throw std::runtime_error(cli::shown(asked.folder / starter_file) +
                             " passes as it is, so nothing was written. Is it the solution?");
  }

  // Only what is named goes out, for an editor's backup or a trace may hold the solution too.
  std::vector<std::string> names = {starter_file, readme_file, hints_file};
  names.insert(names.end(), asked.files.begin(), asked.files.end());
  std::erase_if(names, [&](const auto& name) { return !fs::exists(asked.folder / name); });
  for (const auto& name : names) add_file(output / name, host::read_file(asked.folder / name));
  add_file(output / checks_file, public_checks(asked));
  names.emplace_back(checks_file);

  const exercise handout = load_exercise(output);
  const auto shown_claims = claims_of(handout);
  if (std::ranges::all_of(starter.claims, [&](const graded_claim& each) {
        return each.holds || std::ranges::count(shown_claims, each.claim) == 0;
      })) {
    cli::remark("the starter fails only secret checks, so students will be told that it passes.");
  }
  const std::size_t secret = asked.checks.size() - handout.checks.size();
  fmt::print("The solution passes. The starter does not:\n\n{}\n", feedback_of(starter, true));
  fmt::print("{} has {}{}.\nStudents run `orrery learn` in it, and hand in {}.\n", as_typed(output),
             replay::printable(replay::list_of(names)),
             secret > 0 ? ", less " + replay::count_of(secret, "secret check") : "", starter_file);
  return 0;
}

}  // namespace orrery::learn
