// `orrery view`: starts the visualizer, which is a program of its own so that the other commands
// work on a machine with no graphics libraries.
#include "cli/commands.hpp"
#include "host/foreground.hpp"
#include "host/installation.hpp"

namespace orrery::cli {

bool can_open_window() {
  const bool has_display = !host::environment_variable("DISPLAY").empty() ||
                           !host::environment_variable("WAYLAND_DISPLAY").empty();
  return has_display && std::filesystem::exists(host::visualizer_program());
}

int view(const std::vector<std::string>& arguments) {
  host::command visualizer{{host::visualizer_program()}};
  visualizer.arguments.insert(visualizer.arguments.end(), arguments.begin(), arguments.end());
  return host::foreground_process(visualizer)->wait().shell_status();
}

}  // namespace orrery::cli
