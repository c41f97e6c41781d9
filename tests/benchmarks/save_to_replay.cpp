#include "save_to_replay.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <stdexcept>
#include <thread>

#include "host/files.hpp"
#include "host/installation.hpp"
#include "host/process.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;
namespace host = orrery::host;

struct saved_file {
  std::string_view name;
  const char* path;
};

constexpr std::array<saved_file, 4> saved_files = {{
    {"save to replay: lesson 06", "06-cancellation-drains/lesson.cpp"},
    {"save to replay: lesson 14, with TLS", "14-tls/lesson.cpp"},
    {"save to replay: exercise 06", "06-cancellation-drains/exercise.cpp"},
    {"save to replay: exercise 09, a race", "09-races-and-deadlocks/exercise.cpp"},
}};

void run_to_the_end(const std::vector<std::string>& arguments) {
  host::process program({.arguments = arguments, .capture = true});
  if (!program.wait().succeeded()) throw std::runtime_error(program.errors());
}

class watched_course {
 public:
  watched_course() {
    run_to_the_end({host::command_program(), "learn", "start", folder_.path()});
    watch_.emplace(
        host::command{.arguments = {host::command_program(), "learn", "watch", "--no-view"},
                      .folder = folder_.path(),
                      .capture = true});
    wait_for_prompt();
  }

  // Gives the seconds until the trace is there, and until its first frame has been drawn too.
  std::pair<double, double> save(const fs::path& file) {
    const auto trace = folder_ / file.parent_path() / "last-run.orr";
    const std::string edit = fmt::format("// edit {}\n", ++edits_);
    const auto began = std::chrono::steady_clock::now();
    const auto seconds = [began] {
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    };
    std::ofstream(folder_ / file, std::ios::app) << edit;
    wait_for_prompt();
    const double recorded = seconds();
    run_to_the_end({host::visualizer_program(), trace, "--png", folder_ / "frame.png"});
    const double drawn = seconds();
    if (host::read_file(trace).find(edit) == std::string::npos)
      throw std::logic_error("the trace is not of the file that was saved");
    return {recorded, drawn};
  }

 private:
  void wait_for_prompt() {
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
      const std::size_t prompt = watch_->output().find("Waiting for a save", read_);
      if (watch_->poll()) throw std::runtime_error(watch_->errors());
      if (prompt == std::string::npos) continue;
      read_ = prompt + 1;
      return;
    }
  }

  host::temporary_folder folder_;
  std::optional<host::process> watch_;
  std::size_t read_ = 0;
  unsigned edits_ = 0;
};

}  // namespace

void time_saves(std::string_view only, unsigned rounds) {
  if (!fs::exists(host::command_program()) || !fs::exists(host::visualizer_program())) return;
  std::optional<watched_course> course;
  for (const saved_file& row : saved_files) {
    if (row.name.find(only) == std::string_view::npos) continue;
    if (!course) {
      fmt::print("{:<38}{:>10}{:>10}\n", "Seconds, the median", "recorded", "drawn");
      course.emplace();
    }
    std::vector<std::pair<double, double>> times;
    times.reserve(rounds);
    for (unsigned round = 0; round < rounds; ++round) times.push_back(course->save(row.path));
    std::ranges::sort(times, {}, &std::pair<double, double>::second);
    const auto [recorded, drawn] = times[times.size() / 2];
    fmt::print("{:<38}{:>10.2f}{:>10.2f}\n", row.name, recorded, drawn);
  }
  if (course) fmt::print("\n");
}

}  // namespace bench
