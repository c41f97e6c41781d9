// The student's commands, but for the watch.
#include "learn/student.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "host/installation.hpp"
#include "learn/commands.hpp"
#include "learn/feedback.hpp"
#include "learn/text.hpp"

namespace orrery::learn {
namespace {

namespace fs = std::filesystem;

std::string on_screen(const fs::path& path) {
  return replay::printable(cli::shown(path));
}

void print_progress(const course& taken) {
  std::string bar;
  for (const fs::path& exercise : taken.exercises())
    bar += taken.standing_of(exercise) == standing::open ? '.' : '#';
  fmt::print("[{}] {} of {} passed\n", bar, std::ranges::count(bar, '#'), bar.size());
}

fs::path required_exercise(const course& taken, const std::string& word) {
  if (const auto exercise = taken.pick(word)) return *exercise;
  throw std::runtime_error("you have passed every exercise, so name the one that you mean");
}

int check_and_show(const course& taken, const fs::path& exercise, bool no_view) {
  const attempt made = try_exercise(taken, exercise);
  if (made.passed) return 0;
  if (!hints_of(exercise).empty()) {
    const std::string name = cli::for_the_shell(exercise.filename().string());
    fmt::print("For a hint: orrery learn hint{}\n",
               exercise == taken.pick("") ? "" : ' ' + replay::printable(name));
  }
  std::fflush(stdout);
  if (!no_view && !made.to_view.empty() && cli::can_open_window()) cli::view(made.to_view);
  return 1;
}

}  // namespace

course open_course() {
  auto found = course::find();
  course taken = found ? std::move(*found) : course::start(default_course_folder);
  if (taken.exercises().empty()) {
    throw std::runtime_error(
        fmt::format("{0} has no exercises. To get them back: orrery learn start {0}",
                    cli::for_the_shell(cli::shown(taken.folder()))));
  }
  return taken;
}

attempt try_exercise(const course& taken, const fs::path& exercise) {
  const learn::exercise asked = load_exercise(exercise);
  const fs::path answer = exercise / starter_file;
  const std::string source = host::read_file(answer);
  fmt::print("{}  {}\n\n", cli::paint(replay::printable(asked.title), cli::ink::bold),
             cli::paint(on_screen(answer), cli::ink::faint));
  std::fflush(stdout);

  grader marker(asked, {.stops_early = true});
  const verdict graded = marker.grade(source, answer);
  const fs::path trace = exercise / last_run_file;
  fmt::print("{}", feedback_of(graded, true));
  if (graded.passed()) taken.note_pass(exercise, source);
  if (graded.has_trace) marker.save_trace(trace);
  if (graded.passed()) {
    fmt::print("\n");
    point_to(taken, taken.first_open());
    return {true, {}};
  }
  if (!graded.has_trace) return {};
  fmt::print("To see it: {}\n", command_to_view(cli::shown(trace), graded.step));
  return {false, {trace, "--step", std::to_string(graded.step)}};
}

void give_hint(const course& taken, const fs::path& exercise) {
  const auto hints = hints_of(exercise);
  if (hints.empty()) {
    fmt::print("{} has no hints.\n", on_screen(exercise.filename()));
    return;
  }
  const std::size_t seen = std::min(taken.progress_of(exercise).hints_seen, hints.size() - 1) + 1;
  taken.note_hints(exercise, seen);
  for (std::size_t index = 0; index < seen; ++index) {
    fmt::print("{}\n{}\n",
               cli::paint(fmt::format("Hint {} of {}", index + 1, hints.size()), cli::ink::bold),
               indented(hints[index], "  "));
  }
  if (seen < hints.size()) {
    fmt::print("Ask again for the next one.\n");
  } else if (fs::exists(host::tutorials_folder() / exercise.filename() / solution_file)) {
    fmt::print("That was the last. If you are still stuck: orrery learn solution {}\n",
               exercise.filename().string());
  }
}

void point_to(const course& taken, const std::optional<fs::path>& exercise) {
  if (taken.exercises().size() > 1) print_progress(taken);
  if (!exercise) {
    fmt::print("{}\n", taken.exercises().size() > 1 ? "You have passed them all."
                                                    : "That is all there is to do.");
    return;
  }
  if (fs::exists(*exercise / readme_file))
    fmt::print("Read  {}\n", on_screen(*exercise / readme_file));
  fmt::print("Edit  {}\n", on_screen(*exercise / starter_file));
}

int start(const folder_options& options) {
  fs::path folder = options.folder;
  if (folder.empty()) {
    const auto begun = course::find();
    folder = begun && !is_exercise(begun->folder()) ? begun->folder() : default_course_folder;
  }
  const course taken = course::start(folder);
  point_to(taken, taken.first_open());
  const auto found = course::find();
  fmt::print("Then  {}orrery learn\n",
             found && found->folder() == taken.folder()
                 ? ""
                 : fmt::format("cd {} && ", cli::for_the_shell(on_screen(taken.folder()))));
  return 0;
}

int carry_on(const student_options& options) {
  if (!course::find()) return start({});
  const course taken = open_course();
  const auto exercise = taken.pick(options.exercise);
  point_to(taken, exercise);
  if (!exercise) return 0;
  fmt::print("\n");
  return check_and_show(taken, *exercise, options.no_view);
}

int check_answer(const student_options& options) {
  const course taken = open_course();
  return check_and_show(taken, required_exercise(taken, options.exercise), options.no_view);
}

int list(const student_options& /*options*/) {
  const course taken = open_course();
  const auto next = taken.first_open();
  for (const fs::path& exercise : taken.exercises()) {
    const standing stands = taken.standing_of(exercise);
    const std::size_t hints = taken.progress_of(exercise).hints_seen;
    std::string notes = stands == standing::edited ? ", edited since" : "";
    if (hints > 0) notes += ", " + replay::count_of(hints, "hint");
    fmt::print("  {}  {}{}\n",
               stands != standing::open ? cli::paint("passed", cli::ink::green)
               : exercise == next       ? cli::paint("next  ", cli::ink::bold)
                                        : "      ",
               on_screen(exercise.filename()), cli::paint(notes, cli::ink::faint));
  }
  print_progress(taken);
  return 0;
}

int hint(const student_options& options) {
  const course taken = open_course();
  give_hint(taken, required_exercise(taken, options.exercise));
  return 0;
}

int solution(const student_options& options) {
  const fs::path name = required_exercise(open_course(), options.exercise).filename();
  const fs::path file = host::tutorials_folder() / name / solution_file;
  if (!fs::exists(file)) {
    throw std::runtime_error(fmt::format(
        "{} is not one of the lessons, so only its author has a solution", name.string()));
  }
  fmt::print("{}", host::read_file(file));
  return 0;
}

}  // namespace orrery::learn
