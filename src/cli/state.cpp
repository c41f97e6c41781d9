// `orrery state`: everything that exists at one step.
#include <fmt/core.h>

#include <stdexcept>

#include "cli/commands.hpp"
#include "cli/live.hpp"
#include "cli/overview.hpp"
#include "cli/text.hpp"

namespace orrery::cli {
namespace {

replay::step_number chosen_step(const state_options& options, replay::step_number last) {
  if (options.step == "end") return last;
  const auto step = whole_number(options.step);
  if (!step) {
    throw std::runtime_error(
        fmt::format("--step takes a number from 0 to {}, or end, not '{}'", last, options.step));
  }
  if (*step > last) {
    throw std::runtime_error(fmt::format("step {} is past the end: {} has steps 0 to {}", *step,
                                         options.pid != 0 ? "the process" : options.trace, last));
  }
  return static_cast<replay::step_number>(*step);
}

}  // namespace

int state(const state_options& options) {
  const auto run = open_trace_or_process(options.trace, options.pid);
  replay::cursor at(run);
  at.seek(chosen_step(options, run.last_step()));
  const overview step(run, at);
  if (options.json) {
    print_as_json(step);
  } else {
    print_as_tree(step);
  }
  return 0;
}

}  // namespace orrery::cli
