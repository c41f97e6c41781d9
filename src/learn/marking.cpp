// `orrery learn grade`: marks a folder of submissions, one by one.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cli/terminal.hpp"
#include "learn/commands.hpp"
#include "learn/feedback.hpp"
#include "learn/files.hpp"
#include "learn/homework.hpp"
#include "learn/text.hpp"

namespace orrery::learn {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_submission = std::uintmax_t{1} << 20U;

// A spreadsheet takes a cell that starts with one of these for a formula, quoted or not. Where it
// splits lines at semicolons, a cell may also start in the middle of ours.
std::string csv_cell(std::string_view text) {
  std::string cell = "\"";
  bool may_start_a_cell = true;
  for (const char letter : replay::printable(text)) {
    if (may_start_a_cell && cli::contains("=+-@", {&letter, 1})) cell += '\'';
    cell.append(letter == '"' ? 2 : 1, letter);
    if (letter != ' ' && letter != '"') may_start_a_cell = letter == ';';
  }
  return cell + '"';
}

std::string csv_row(std::vector<std::string> cells) {
  for (std::string& cell : cells) {
    if (!cli::whole_number(cell)) cell = csv_cell(cell);
  }
  return fmt::format("{}\r\n", fmt::join(cells, ","));
}

// Archivers and file managers leave such things behind.
bool is_litter(const fs::path& entry) {
  const std::string name = entry.filename();
  return name.starts_with('.') || name == "__MACOSX";
}

// Links are never followed: one could lead to the solution, or to another student's work.
fs::path answer_in(const fs::path& submission, const exercise& asked) {
  const auto status = fs::symlink_status(submission);
  if (is_symlink(status)) throw std::runtime_error("It is a link, and links are not followed.");
  if (is_regular_file(status) && submission.extension() == ".cpp") return submission;
  if (!is_directory(status)) throw std::runtime_error("It is neither a .cpp file nor a folder.");

  std::vector<fs::path> found;
  for (fs::recursive_directory_iterator entry(submission), end; entry != end; ++entry) {
    if (is_litter(*entry)) {
      entry.disable_recursion_pending();
    } else if (is_regular_file(entry->symlink_status()) && entry->path().extension() == ".cpp") {
      found.push_back(*entry);
    }
  }
  const auto prefer = [&found](auto is_better) {
    if (std::ranges::any_of(found, is_better)) std::erase_if(found, std::not_fn(is_better));
  };
  prefer([](const fs::path& file) { return file.filename() == starter_file; });
  prefer([&](const fs::path& file) {
    const fs::path name = file.parent_path().filename();
    return name == asked.folder.filename() || name == (asked.folder.filename() += handout_suffix);
  });
  if (found.empty()) throw std::runtime_error("The folder has no .cpp file (links don't count).");
  if (found.size() > 1) {
    throw std::runtime_error(
        fmt::format("The folder has {} files that could be the answer.", found.size()));
  }
  return found.front();
}

class marker {
 public:
  marker(const exercise& asked, const isolation* walls, fs::path output)
      : asked_(asked), walls_(walls), output_(std::move(output)) {
    std::vector<std::string> heading = {"student", "result", "checks passed", "checks", "problem"};
    for (std::string& claim : claims_of(asked)) heading.push_back(std::move(claim));
    // Without a byte order mark, Excel garbles every name that is not ASCII.
    table_ = "\xEF\xBB\xBF" + csv_row(heading);
    add_file(table_file(), table_);
  }

  [[nodiscard]] fs::path table_file() const { return output_ / "marks.csv"; }

  // Returns whether it passed.
  bool mark(const fs::path& submission) {
    const std::string student = name_for(submission);
    verdict graded;
    std::string result = "not graded";
    std::string problem;
    try {
      graded = grade(submission, output_ / "feedback" / student);
      result = graded.passed() ? "passed" : graded.compiled ? "failed" : "does not compile";
      problem = main_problem(graded);
    } catch (const std::exception& error) {
      if (was_interrupted()) throw interrupted();
      graded.claims.resize(claims_of(asked_).size());
      problem = error.what();
      replace_file(output_ / "feedback" / student / "feedback.txt",
                   indented(asked_.title + "\n\nNot graded. " + problem, ""));
    }

    std::vector<std::string> row = {student, result, std::to_string(graded.claims_held()),
                                    std::to_string(graded.claims.size()), problem};
    for (const graded_claim& each : graded.claims) row.emplace_back(each.holds ? "1" : "0");
    table_ += csv_row(row);
    replace_file(table_file(), table_);  // so that Ctrl-C keeps the marks so far

    fmt::print("  {} {:>2} of {}  {}\n",
               cli::paint(fmt::format("{:<16}", result),
                          graded.passed() ? cli::ink::green : cli::ink::red),
               graded.claims_held(), graded.claims.size(), replay::printable(student));
    std::fflush(stdout);
    return graded.passed();
  }

 private:
  // Also makes their folder. Of "fox" and "fox.cpp", which come in that order, the second keeps its
  // whole name.
  std::string name_for(const fs::path& submission) {
    const bool is_file = submission.extension() == ".cpp";
    std::string name = is_file ? submission.stem() : submission.filename();
    if (names_.contains(name)) name = submission.filename();
    names_.insert(name);
    fs::create_directories(output_ / "feedback" / name);
    return name;
  }

  [[nodiscard]] verdict grade(const fs::path& submission, const fs::path& folder) const {
    const fs::path answer = answer_in(submission, asked_);
    if (fs::file_size(answer) > largest_submission)
      throw std::runtime_error("The file is larger than 1 MB.");
    grader judge(asked_, {.walls = walls_});
    verdict graded = judge.grade(host::read_file(answer), starter_file);
    std::string text = indented(asked_.title, "") + '\n' + feedback_of(graded, false);
    if (!graded.passed() && graded.has_trace) {
      judge.save_trace(folder / "failure.orr");
      text += fmt::format("To see it: {}\n", command_to_view("failure.orr", graded.step));
    }
    replace_file(folder / "feedback.txt", text);
    return graded;
  }

  const exercise& asked_;
  const isolation* walls_;
  fs::path output_;
  std::string table_;
  std::set<std::string> names_;
};

std::vector<fs::path> submissions_in(const fs::path& pile, const exercise& asked) {
  if (!fs::is_directory(pile)) throw std::runtime_error("there is no folder " + pile.string());
  if (fs::equivalent(pile, asked.folder)) {
    throw std::runtime_error(pile.string() +
                             " is the exercise. Name the folder that holds the submissions.");
  }
  std::vector<fs::path> submissions;
  std::error_code unreadable;
  for (const fs::path& entry : fs::directory_iterator(pile)) {
    const bool is_the_exercise =
        !fs::is_symlink(entry) && fs::equivalent(entry, asked.folder, unreadable);
    if (!is_litter(entry) && !is_the_exercise) submissions.push_back(entry);
  }
  if (submissions.empty()) {
    throw std::runtime_error(
        pile.string() + " is empty. Put a NAME.cpp, or a folder NAME, in it for each student.");
  }
  std::ranges::sort(submissions);
  return submissions;
}

}  // namespace

int mark(const marking_options& options) {
  if (options.exercise == "." && !is_exercise(".")) {
    throw std::runtime_error(
        "say which exercise they answer: --exercise FOLDER, or a lesson's number");
  }
  const exercise asked = find_exercise(options.exercise);
  const auto submissions = submissions_in(options.submissions, asked);
  const fs::path output = options.output.empty() ? folder_beside(options.submissions, "-marks")
                                                 : fs::absolute(options.output);
  require_unused(output, "Remove it, or give -o another name.");

  std::optional<isolation> isolated;
  if (!options.trusted)
    isolated.emplace(std::vector{asked.folder, fs::absolute(options.submissions), output});
  const isolation* walls = isolated ? &*isolated : nullptr;
  // If the checks, the limits or the isolation are at fault, no student should pay for it.
  if (fs::exists(asked.folder / solution_file)) require_passing_solution(asked, {.walls = walls});

  marker marks(asked, walls, output);
  std::size_t passed = 0;
  for (const fs::path& submission : submissions) {
    if (marks.mark(submission)) ++passed;
  }
  fmt::print("{} of {} passed. The marks are in {}, and a folder for each student is in {}.\n",
             passed, submissions.size(), replay::printable(cli::shown(marks.table_file())),
             replay::printable(cli::shown(output / "feedback")));
  return 0;
}

}  // namespace orrery::learn
