// `orrery learn watch`: grades an exercise, or replays a lesson, each time that it is saved.
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <map>

#include "cli/commands.hpp"
#include "cli/compiler.hpp"
#include "cli/program_source.hpp"
#include "cli/sources.hpp"
#include "cli/terminal.hpp"
#include "host/installation.hpp"
#include "learn/commands.hpp"
#include "learn/confinement.hpp"
#include "learn/exercise.hpp"
#include "learn/feedback.hpp"
#include "learn/student.hpp"

namespace orrery::learn {
namespace {

namespace fs = std::filesystem;

constexpr const char* lesson_file = "lesson.cpp";
constexpr int milliseconds_between_looks = 40;

// Looks at the files again and again. That sees a save however an editor makes it, and on shared
// and network folders too, of whose changes the kernel hears nothing.
class save_detector {
 public:
  explicit save_detector(const course& taken) {
    for (const fs::path& exercise : taken.exercises()) {
      for (const char* name : {starter_file, lesson_file})
        seen_[exercise / name] = stamp_of(exercise / name);
    }
    handled_ = seen_;
  }

  // A file that has changed, and has then stayed as it is since the last look.
  std::optional<fs::path> look() {
    for (auto& [file, last] : seen_) {
      const auto now = stamp_of(file);
      if (std::exchange(last, now) != now || !now || now == handled_[file]) continue;
      handled_[file] = now;
      return file;
    }
    return std::nullopt;
  }

 private:
  using stamp = std::optional<std::pair<fs::file_time_type, std::uintmax_t>>;

  static stamp stamp_of(const fs::path& file) {
    std::error_code missing;
    const std::pair now(fs::last_write_time(file, missing), fs::file_size(file, missing));
    return missing ? std::nullopt : stamp(now);
  }

  std::map<fs::path, stamp> seen_;
  std::map<fs::path, stamp> handled_;
};

class watcher {
 public:
  explicit watcher(const student_options& options)
      : taken_(open_course()),
        saves_(taken_),
        in_hand_(taken_.pick(options.exercise)),
        opens_windows_(!options.no_view && cli::can_open_window()) {}

  void run() {
    point_to(taken_, in_hand_);
    if (in_hand_) {
      react_to(*in_hand_ / starter_file);
    } else {
      prompt();
    }
    while (!was_interrupted() && read_keys()) {
      if (const auto file = saves_.look()) react_to(*file);
    }
  }

 private:
  static void prompt() {
    fmt::print("\n{}\n", cli::paint("Waiting for a save. For a hint type h, to quit q, and Enter.",
                                    cli::ink::faint));
    std::fflush(stdout);
  }

  // Nothing that is wrong with one file ends the watch.
  template <class Action>
  static void carry_out(Action action) {
    fmt::print("\n{}\n", cli::paint(std::string(72, '-'), cli::ink::faint));
    try {
      action();
    } catch (const std::exception& error) {
      if (was_interrupted()) return;
      cli::remark(error.what());
    }
    prompt();
  }

  void react_to(const fs::path& file) {
    carry_out([&] {
      in_hand_ = file.parent_path();
      if (file.filename() == lesson_file) {
        replay_lesson(file);
        return;
      }
      const attempt made = try_exercise(taken_, *in_hand_);
      if (made.passed) {
        window_.reset();
        in_hand_ = taken_.first_open();
      }
      if (!made.to_view.empty()) show(made.to_view);
    });
  }

  void replay_lesson(const fs::path& source) {
    const host::temporary_folder scratch;
    const fs::path trace = source.parent_path() / last_run_file;
    cli::set_notes_aside(trace);
    cli::tracing_options tracing;
    tracing.output = trace;
    tracing.lesson = cli::lesson_beside(source);
    cli::tracer recorder(tracing);
    std::fflush(stdout);
    cli::compile({source, scratch / "lesson", cli::open_cache().value_or(scratch.path())});
    const cli::traced_run ran = recorder.record({scratch / "lesson"}, cli::shown(source));
    if (ran.terminated) std::raise(SIGTERM);
    if (!ran.has_trace) return;
    fmt::print("To see it: {}\n", command_to_view(cli::shown(trace), 0));
    show({trace});
  }

  // There is one window at most, and it shows the latest run.
  void show(std::vector<std::string> arguments) {
    if (!opens_windows_) return;
    arguments.insert(arguments.begin(), host::visualizer_program());
    window_.emplace(host::command{arguments});
  }

  // Also the pause between two looks. Returns false to quit.
  bool read_keys() {
    if (::poll(&keyboard_, 1, milliseconds_between_looks) <= 0) return true;
    std::array<char, 256> typed{};
    const ssize_t count = ::read(keyboard_.fd, typed.data(), typed.size());
    if (count <= 0) {
      keyboard_.fd = -1;  // there is no input, as under a script: go on until a signal comes
      return true;
    }
    if (typed[0] == 'h' && in_hand_) carry_out([this] { give_hint(taken_, *in_hand_); });
    return typed[0] != 'q';
  }

  course taken_;
  save_detector saves_;
  std::optional<fs::path> in_hand_;
  bool opens_windows_;
  std::optional<host::process> window_;
  pollfd keyboard_{STDIN_FILENO, POLLIN, 0};
};

}  // namespace

int watch(const student_options& options) {
  watcher(options).run();
  return 0;
}

}  // namespace orrery::learn
