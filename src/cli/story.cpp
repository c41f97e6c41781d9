// `orrery story`: the run in plain sentences, one step a line.
#include "cli/commands.hpp"
#include "cli/steps.hpp"

namespace orrery::cli {

int story(const story_options& options) {
  const auto run = replay::recording::open(options.trace);
  print_steps(run, {.all = options.all});
  print_caveat(run);
  return 0;
}

}  // namespace orrery::cli
