// `orrery run`: from a lesson or a source file to its replay, in one step.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <optional>
#include <stdexcept>
#include <thread>

#include "attach/processes.hpp"
#include "cli/commands.hpp"
#include "cli/compiler.hpp"
#include "cli/program_source.hpp"
#include "cli/sources.hpp"
#include "cli/terminal.hpp"
#include "host/installation.hpp"
#include "replay/drains.hpp"
#include "replay/recording.hpp"

namespace orrery::cli {
namespace {

namespace fs = std::filesystem;

// One picture has to stand for the run: its longest drain, while the task that holds it up is
// in its last wait, or else the whole timeline.
std::vector<std::string> telling_view(const std::string& trace) {
  const auto run = replay::recording::open(trace);
  const auto& drains = run.history().drains;
  if (drains.empty()) return {"--tab", "timeline", "--step", "end"};

  const auto end_of = [&run](const auto& drain) { return std::min(drain.ended, run.last_step()); };
  const auto& longest = *std::ranges::max_element(drains, {}, [&](const auto& drain) {
    return std::pair(run.time_at(end_of(drain)) - run.time_at(drain.asked.step),
                     end_of(drain) - drain.asked.step);
  });
  auto step = end_of(longest);
  if (const auto* holder = replay::waterfall_of(run, longest).holder) {
    const auto& spans = holder->spans;
    for (std::size_t i = 1; i < spans.size(); ++i) {
      const bool wakes = spans[i - 1].state == replay::task_state::waiting;
      if (wakes && spans[i].begin > longest.asked.step) step = spans[i].begin - 1;
    }
  }
  return {"--tab", "drains", "--step", std::to_string(step)};
}

void show(const std::string& trace, bool no_view) {
  const bool can_draw = !no_view && fs::exists(host::visualizer_program());
  // A display that is named may still refuse a window. The visualizer has then said why.
  if (can_draw && can_open_window() && view({trace}) != error_status) return;

  story({.trace = trace});
  if (!can_draw) return;
  std::fflush(stdout);
  const auto picture = trace + ".png";
  auto arguments = telling_view(trace);
  arguments.insert(arguments.end(), {"--png", picture, trace});
  if (view(arguments) != 0) throw std::runtime_error("there is no display, and no picture either");
  remark("there is no display, so a picture of the replay is in " + shown(picture));
}

// Closing the window lets the program run on to its end.
void step_live(host::process& program, const fs::path& sources, bool be_scheduler) {
  while (!attach::is_listening(program.id())) {
    if (program.poll()) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  host::process window(
      {{host::visualizer_program(), "--pid", std::to_string(program.id()), "--control", "--source",
        sources, "--side", be_scheduler ? "scheduler" : "none"}});
  if (!window.wait().succeeded()) program.send_signal(SIGTERM);  // or it might wait for ever
}

}  // namespace

int run(const run_options& options) {
  const auto source = find_source(options.target);
  if (options.live && !can_open_window()) {
    throw std::runtime_error(
        "--live needs the visualizer and a display. Leave it out to get a replay.");
  }
  const host::temporary_folder scratch;
  const auto cache = open_cache();

  auto tracing = options.tracing;
  if (tracing.output.empty()) tracing.output = cache.value_or("") / (source.name + ".orr");

  if (!tracing.no_source) tracing.lesson = lesson_beside(source.file);

  traced_run result;
  {
    tracer recorder(tracing);  // before compiling, so that a bad -o is refused at once
    auto arguments = options.arguments;
    arguments.insert(arguments.begin(), scratch / source.name);
    compile({source.file, arguments.front(), cache.value_or(scratch.path()), options.verbose});
    tracer::live_viewer viewer;
    if (options.live)
      viewer = [&](host::process& program) {
        step_live(program, source.file.parent_path(), options.be_scheduler);
      };
    result = recorder.record(arguments, shown(source.file), viewer);
  }
  if (result.has_trace && !options.live && !result.terminated)
    show(fs::absolute(tracing.output), options.no_view);
  return result.status;
}

}  // namespace orrery::cli
