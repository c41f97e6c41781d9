// `orrery view`: starts the visualizer, which is a program of its own so that the other commands
// work on a machine with no graphics libraries.
#include "cli/commands.hpp"
#include "host/foreground.hpp"
#include "host/installation.hpp"

namespace orrery::cli {

int view(const std::vector<std::string>& arguments) {
  host::command visualizer{{host::visualizer_program()}};
  visualizer.arguments.insert(visualizer.arguments.end(), arguments.begin(), arguments.end());
  return host::foreground_process(visualizer)->wait().shell_status();
}

}  // namespace orrery::cli
