// `orrery ps` and `orrery attach`, and the --pid of other commands.
#include "cli/live.hpp"

#include <fmt/core.h>

#include <csignal>
#include <stdexcept>

#include "attach/link.hpp"
#include "attach/processes.hpp"
#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/terminal.hpp"
#include "cli/text.hpp"
#include "replay/names.hpp"

namespace orrery::cli {
namespace {

constexpr std::size_t largest_capture = std::size_t{1} << 30U;

std::chrono::milliseconds length_of_time(std::string_view text) {
  constexpr std::uint64_t longest = 1'000'000'000;
  for (const auto& [unit, milliseconds] :
       {std::pair<std::string_view, std::uint64_t>{"ms", 1}, {"s", 1000}, {"m", 60'000}}) {
    if (!text.ends_with(unit)) continue;
    if (const auto count = whole_number(text.substr(0, text.size() - unit.size())))
      return std::chrono::milliseconds(std::min(*count, longest) * milliseconds);
  }
  throw std::runtime_error(
      fmt::format("--for takes a length of time such as 500ms, 2s or 5m, not '{}'", text));
}

// From now on these signals wait to be asked for, so that Ctrl-C ends the recording and saves it.
sigset_t hold_interruptions() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int each : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, each);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

std::string capture_of_process(const attach_options& options) {
  const bool has_limit = !options.length.empty();
  const auto length = has_limit ? length_of_time(options.length) : std::chrono::milliseconds{};
  const sigset_t interruptions = hold_interruptions();
  const attach::link process(options.pid, {.keep = SIZE_MAX});
  const auto end = std::chrono::steady_clock::now() + length;
  process.wait_until_caught_up();
  if (!has_limit) remark(fmt::format("recording process {} until Ctrl-C", options.pid));

  constexpr timespec nap{.tv_sec = 0, .tv_nsec = 20'000'000};
  while ((!has_limit || std::chrono::steady_clock::now() < end) && !process.state().has_ended &&
         sigtimedwait(&interruptions, nullptr, &nap) < 0) {
    if (process.state().size < largest_capture) continue;
    remark("the recording stops here, at its limit of 1 GiB");
    break;
  }
  return process.take_capture().trace;
}

int record_process(const attach_options& options) {
  const auto destination = checked_destination(options.output, options.force);
  const host::temporary_folder drafts(destination.parent_path());
  const std::string bytes = capture_of_process(options);
  host::write_private_file(drafts / "trace.orr", bytes);
  std::filesystem::rename(drafts / "trace.orr", destination);

  const auto run = replay::recording::from_bytes(bytes, options.output);
  remark(fmt::format("recorded {} in {}", replay::count_of(run.last_step(), "step"),
                     shown(destination)));
  for (const auto& stuck : run.info().stuck) remark(describe(stuck));
  if (const auto gaps = run.history().gaps.size(); gaps != 0)
    remark("events came faster than they could be taken, which left " +
           replay::count_of(gaps, "gap"));
  return 0;
}

}  // namespace

replay::recording recording_of_process(int pid) {
  const auto bytes = [pid] {
    const attach::link process(pid);
    process.wait_until_caught_up();
    return process.take_capture().trace;
  }();
  return replay::recording::from_bytes(bytes, fmt::format("process {}", pid));
}

replay::recording open_trace_or_process(const std::string& trace, int pid) {
  return pid != 0 ? recording_of_process(pid) : replay::recording::open(trace);
}

int ps(const ps_options& options) {
  const auto processes = attach::list_processes();
  if (options.json) {
    json list = json::array();
    for (const auto& each : processes) {
      list.push_back(
          {{"pid", each.id}, {"user", each.user}, {"name", each.name}, {"command", each.command}});
    }
    print_json({{"processes", list}});
  } else if (processes.empty()) {
    remark("no running process that you may attach to uses Orrery");
  } else {
    fmt::print("{}\n", paint(fmt::format("{:>8}  {:<10}  COMMAND", "PID", "USER"), ink::faint));
    for (const auto& each : processes)
      fmt::print("{:>8}  {:<10}  {}\n", each.id, each.user, each.command);
  }
  return 0;
}

int attach_to(const attach_options& options) {
  if (options.records) return record_process(options);
  std::vector<std::string> arguments = options.for_visualizer;
  if (options.pid != 0) arguments.insert(arguments.end(), {"--pid", std::to_string(options.pid)});
  if (options.control) arguments.emplace_back("--control");
  return view(arguments);
}

}  // namespace orrery::cli
