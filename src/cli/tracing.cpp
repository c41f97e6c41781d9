#include "cli/tracing.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <thread>

#include "cli/sources.hpp"
#include "cli/terminal.hpp"
#include "host/foreground.hpp"
#include "orrery/trace/file_format.hpp"
#include "replay/appendix.hpp"
#include "replay/names.hpp"
#include "replay/recording.hpp"
#include "teach/store.hpp"

namespace orrery::cli {
namespace {

namespace fs = std::filesystem;

// ORRERY_TRACE is a pattern, in which % is special.
std::string as_pattern(const fs::path& file) {
  std::string pattern;
  for (const char letter : file.string()) pattern.append(letter == '%' ? 2 : 1, letter);
  return pattern;
}

}  // namespace

fs::path checked_destination(const std::string& output, bool force) {
  if (output.empty()) throw std::runtime_error("-o needs the name of a file");
  auto file = fs::weakly_canonical(fs::absolute(output));
  if (!fs::exists(file)) return file;
  if (!is_trace(file) && !(fs::is_regular_file(file) && fs::is_empty(file))) {
    throw std::runtime_error(fmt::format(
        "{} is not a trace, so it will not be overwritten. Give -o another name.", output));
  }
  if (!force && host::holds_notes(file)) {
    throw std::runtime_error(fmt::format(
        "{} holds a lecture's notes, which would be lost. Give -o another name, or add --force.",
        output));
  }
  if (access(file.c_str(), W_OK) != 0) {
    throw std::system_error(errno, std::generic_category(), "can't replace " + output);
  }
  return file;
}

void set_notes_aside(const fs::path& trace) {
  if (!host::holds_notes(trace)) return;
  const fs::path kept = teach::free_name_like(trace);
  fs::rename(trace, kept);
  remark(fmt::format("{} holds your notes, so it is now {}", shown(trace), shown(kept)));
}

tracer::tracer(tracing_options options)
    : options_(std::move(options)),
      destination_(checked_destination(options_.output, options_.force)),
      drafts_(destination_.parent_path()) {}

traced_run tracer::record(const std::vector<std::string>& arguments, const std::string& name,
                          const live_viewer& viewer) {
  host::command command{arguments, {{"ORRERY_TRACE", as_pattern(draft())}}};
  if (!options_.clock.empty()) command.environment["ORRERY_CLOCK"] = options_.clock;
  if (!options_.seed.empty()) command.environment["ORRERY_SEED"] = options_.seed;
  if (viewer) command.environment["ORRERY_LIVE"] = "wait";
  if (!options_.schedule.empty()) command.environment["ORRERY_SCHEDULE"] = options_.schedule;

  // Lives to the end of this function, so that a second Ctrl-C can't cost the trace.
  host::foreground_process program(command);
  for (auto pause = std::chrono::milliseconds(1); !program->poll() && !publish_early();) {
    std::this_thread::sleep_for(pause);
    pause = std::min(pause * 2, std::chrono::milliseconds(100));
  }
  if (viewer) viewer(*program);
  const auto ended = program->wait();
  const trace::program_exited exit = exit_of(ended);
  if (!ended.succeeded()) remark(fmt::format("{} {}", name, describe(exit)));

  if (!is_trace(draft())) {
    remark(fmt::format(
        "{} made no trace, so {} was not written.\n"
        "  A program records only if it uses the library: does it get as far as orrery::run?",
        name, shown(destination_)));
    return {.status = ended.succeeded() ? error_status : ended.shell_status()};
  }
  finish(arguments.front(), exit);
  const int signal = host::foreground_process::interruption();
  return {.has_trace = true,
          .status = ended.shell_status(),
          .terminated = signal == SIGTERM || signal == SIGHUP};
}

// Gives the growing trace its final name as soon as it exists. It can then be read while the
// program runs, and is in place even if this process is killed. Where the file system has no hard
// links, it just arrives at the end.
bool tracer::publish_early() const {
  if (!is_trace(draft())) return false;
  std::error_code no_links;
  fs::create_hard_link(draft(), drafts_ / "link", no_links);
  if (!no_links) fs::rename(drafts_ / "link", destination_, no_links);
  return true;
}

void tracer::finish(const fs::path& program, trace::program_exited exit) const {
  // First, so that the events are kept whatever goes wrong below.
  fs::rename(draft(), destination_);

  const auto run = replay::recording::open(destination_);
  const auto sources =
      options_.no_source ? gathered_sources{} : gather_sources(run.source_paths(), program);
  replay::append_to_trace(destination_, sources.texts, exit, options_.lesson);

  auto summary = fmt::format("recorded {} in {}", replay::count_of(run.last_step(), "step"),
                             shown(destination_));
  for (const auto& line : sources.report) summary += "\n  " + line;
  remark(summary);
  const auto ending = run.info().ending;
  if (ending && ending != trace::ending::program_ended) remark(run.caveat());
}

bool is_trace(const fs::path& file) {
  std::error_code missing;
  if (!fs::is_regular_file(file, missing)) return false;
  auto start = decltype(trace::file_magic){};
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start == trace::file_magic;
}

trace::program_exited exit_of(host::exit_status ended) {
  return {.status = static_cast<trace::number>(ended.status),
          .signal = static_cast<trace::number>(ended.signal)};
}

std::string describe(trace::program_exited exit) {
  if (exit.signal == 0) return fmt::format("exited with status {}", exit.status);
  if (exit.signal == SIGABRT)
    return "aborted, on an exception that nothing caught or on a broken rule";
  return fmt::format("was killed by signal {} ({})", exit.signal,
                     strsignal(static_cast<int>(exit.signal)));
}

}  // namespace orrery::cli
