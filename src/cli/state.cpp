// `orrery state`: everything that exists at one step.
#include "cli/commands.hpp"
#include "cli/live.hpp"
#include "cli/overview.hpp"
#include "cli/steps.hpp"

namespace orrery::cli {

int state(const state_options& options) {
  const auto run = open_trace_or_process(options.trace, options.pid);
  replay::cursor at(run);
  at.seek(chosen_step(run, options.step, options.trace));
  const overview step(run, at);
  if (options.json) {
    print_as_json(step);
  } else {
    print_as_tree(step);
  }
  return 0;
}

}  // namespace orrery::cli
