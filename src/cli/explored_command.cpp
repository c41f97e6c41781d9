#include "cli/explored_command.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "cli/sources.hpp"
#include "cli/tracing.hpp"
#include "host/process.hpp"
#include "replay/appendix.hpp"
#include "replay/names.hpp"
#include "replay/outline.hpp"

namespace orrery::cli {
namespace {

volatile std::sig_atomic_t is_search_interrupted = 0;

// In short waits, so that a pause of the whole search, as by Ctrl-Z, uses up only one of them.
bool ends_within(host::process& program, std::chrono::nanoseconds limit) {
  constexpr std::chrono::milliseconds slice(100);
  for (auto left = std::chrono::ceil<std::chrono::milliseconds>(limit);
       left.count() > 0 && is_search_interrupted == 0; left -= slice) {
    if (program.wait_for(std::min(left, slice))) return true;
  }
  return false;
}

}  // namespace

explored_command::explored_command(std::vector<std::string> arguments,
                                   const std::filesystem::path& folder,
                                   std::chrono::nanoseconds timeout, std::size_t most_runs)
    : arguments_(std::move(arguments)), shelf_(folder), timeout_(timeout), most_runs_(most_runs) {
  // A failure may come hundreds of times, and its trace says more than a core file.
  const rlimit no_core_files{};
  setrlimit(RLIMIT_CORE, &no_core_files);
  host::on_interruption([](int /*signal*/) { is_search_interrupted = 1; });
}

explored_command::~explored_command() {
  erase_progress();
}

replay::trial explored_command::run(const trace::schedule& order) {
  if (is_search_interrupted != 0) throw replay::search_interrupted();
  host::process program(
      {.arguments = arguments_,
       .environment = {{"ORRERY_TRACE", shelf_.new_draft()},
                       {"ORRERY_TRACE_LIMIT", std::to_string(host::trace_shelf::size_limit)},
                       {"ORRERY_SCHEDULE", to_string(order)},
                       {"ORRERY_LIVE", "off"}},
       .capture = true});
  const bool has_ended = ends_within(program, timeout_);
  program.send_signal(SIGKILL);
  const host::exit_status ended = program.wait();
  if (is_search_interrupted != 0) throw replay::search_interrupted();
  last_exit_ = exit_of(ended);

  replay::trial ran;
  if (has_ended) {
    ran.output = program.output();
    if (!ended.succeeded()) {
      ran.failure = describe(last_exit_);
      ran.errors = program.errors();
    }
  }
  if (!has_ended && !is_trace(shelf_.draft())) {
    throw std::runtime_error(
        fmt::format("{} had made no trace after {}. Give it a longer --timeout.",
                    arguments_.front(), replay::format_duration(timeout_)));
  }
  if (!is_trace(shelf_.draft())) {
    throw std::runtime_error(fmt::format(
        "{} made no trace, so it has no schedules to explore. Does it use the library?\n{}",
        arguments_.front(), ran.errors));
  }
  ran.read_trace(replay::recording::open(shelf_.draft()));
  if (!has_ended) ran.time_out(timeout_);
  return ran;
}

void explored_command::keep_last_run(std::size_t outcome) {
  shelf_.keep_draft(outcome);
  exits_[outcome] = last_exit_;
}

void explored_command::show_progress(std::size_t runs, std::size_t outcomes) {
  constexpr std::size_t bar_width = 20;
  const auto now = std::chrono::steady_clock::now();
  if (now - last_shown_ < std::chrono::milliseconds(100) || isatty(STDERR_FILENO) == 0) return;
  last_shown_ = now;
  has_shown_progress_ = true;
  const std::string done(std::min(bar_width, runs * bar_width / most_runs_), '#');
  fmt::print(stderr, "\r[{:<{}}] {}, {}{}\x1b[K", done, bar_width,
             replay::count_of(runs, "schedule"), replay::count_of(outcomes, "outcome"),
             runs > most_runs_ ? ", shrinking" : "");
}

void explored_command::erase_progress() {
  if (std::exchange(has_shown_progress_, false)) std::fputs("\r\x1b[K", stderr);
}

std::vector<std::filesystem::path> explored_command::publish(const replay::exploration& result,
                                                             bool with_source) {
  erase_progress();
  const std::vector<std::size_t> numbers = numbers_of(result);
  auto traces = shelf_.publish(numbers);
  for (std::size_t index = 0; index < traces.size(); ++index) {
    gathered_sources sources;
    if (with_source)
      sources =
          gather_sources(replay::recording::open(traces[index]).source_paths(), arguments_.front());
    replay::append_to_trace(traces[index], sources.texts, exits_.at(numbers[index]));
  }
  return traces;
}

}  // namespace orrery::cli
