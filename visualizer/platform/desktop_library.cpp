#include "platform/desktop_library.hpp"

#include <fmt/format.h>

#include <fstream>
#include <system_error>

#include "attach/processes.hpp"
#include "host/files.hpp"
#include "host/installation.hpp"
#include "host/lessons.hpp"
#include "platform/attached_process.hpp"
#include "replay/appendix.hpp"
#include "teach/cut.hpp"
#include "teach/store.hpp"

namespace orrery::visualizer {
namespace {

namespace fs = std::filesystem;

// Empty for a user with no home.
fs::path recent_list() {
  const fs::path state = host::environment_variable("XDG_STATE_HOME");
  if (state.is_absolute()) return state / "orrery/recent";
  const fs::path home = host::environment_variable("HOME");
  return home.empty() ? home : home / ".local/state/orrery/recent";
}

}  // namespace

std::vector<lesson_entry> desktop_library::lessons() const {
  std::vector<lesson_entry> entries;
  for (const host::lesson& each : host::list_lessons())
    entries.push_back({each.number, each.title});
  return entries;
}

std::vector<std::string> desktop_library::recent_traces() const {
  std::vector<std::string> traces;
  std::ifstream list(recent_list());
  std::error_code gone;
  for (std::string line; std::getline(list, line);) {
    if (fs::is_regular_file(line, gone)) traces.push_back(line);
  }
  return traces;
}

// The list is a convenience: where it can't be kept, the trace opens all the same.
void desktop_library::remember(const std::string& trace) {
  constexpr std::size_t most_kept = 12;
  std::error_code ignored;
  const std::string path = fs::canonical(trace, ignored);
  if (path.empty() || path.find('\n') != std::string::npos) return;
  std::vector<std::string> traces = recent_traces();
  std::erase(traces, path);
  traces.insert(traces.begin(), path);
  traces.resize(std::min(traces.size(), most_kept));
  fs::create_directories(recent_list().parent_path(), ignored);
  std::ofstream list(recent_list());
  for (const std::string& each : traces) list << each << '\n';
}

void desktop_library::begin_recording(const lesson_entry& lesson) {
  try {
    const fs::path cache = host::cache_folder();
    if (cache.empty()) throw std::runtime_error("Set HOME or XDG_CACHE_HOME to record a lesson.");
    trace_ = cache / "traces" / fmt::format("lesson-{}.orr", lesson.number);
    fs::create_directories(trace_.parent_path());
    if (host::holds_notes(trace_)) trace_ = teach::free_name_like(trace_);
    fs::remove(trace_);
    recorder_.emplace(host::command{
        .arguments = {host::command_program(), "run", lesson.number, "--no-view", "-o", trace_},
        .capture = true});
  } catch (const std::runtime_error& error) {
    failure_ = error.what();
  }
}

std::optional<recorded_lesson> desktop_library::finished_recording() {
  if (!recorder_) return recorded_lesson{{}, failure_};
  const std::optional<host::exit_status> exit = recorder_->poll();
  if (!exit) return std::nullopt;
  // A lesson about a crash or a deadlock fails on purpose, and its trace is the point.
  std::error_code missing;
  if (fs::is_regular_file(trace_, missing)) return recorded_lesson{trace_, {}};
  return recorded_lesson{{},
                         fmt::format("{}`orrery run` ended with status {}.", recorder_->errors(),
                                     exit->shell_status())};
}

std::vector<process_entry> desktop_library::processes() const {
  std::vector<process_entry> entries;
  for (const attach::live_process& each : attach::list_processes())
    entries.push_back({each.id, each.name, each.command});
  return entries;
}

std::unique_ptr<live_process> desktop_library::attach_to(int process, bool control) {
  return std::make_unique<attached_process>(process, control, sources);
}

saved_trace desktop_library::save_notes(const saved_trace& into, const replay::lecture& notes) {
  return {into.path, teach::save_notes(into.path, into.fingerprint, notes)};
}

saved_trace desktop_library::save_copy(const std::string& near, const replay::recording& run,
                                       const replay::lecture& notes) {
  const std::string bytes = teach::cut(run, 0, run.last_step(), notes).bytes;
  const auto write_like = [&](const fs::path& name) {
    const fs::path copy = teach::free_name_like(name);
    teach::write_whole(copy, bytes);
    remember(copy);
    return saved_trace{copy, replay::fingerprint_of(bytes)};
  };
  try {
    return write_like(near);
  } catch (const std::runtime_error&) {
    // The trace's own disk may be full, read-only or gone.
    return write_like(host::environment_variable("HOME") / fs::path(near).filename());
  }
}

}  // namespace orrery::visualizer
