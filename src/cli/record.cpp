// `orrery record`: runs a built program with tracing on.
#include <stdexcept>

#include "cli/commands.hpp"

namespace orrery::cli {

int record(const record_options& options) {
  if (options.arguments.empty()) {
    throw std::runtime_error("name the program to record: orrery record -o TRACE -- PROGRAM");
  }
  return tracer(options.tracing).record(options.arguments, options.arguments.front()).status;
}

}  // namespace orrery::cli
