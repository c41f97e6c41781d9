// A running process, for the commands that read a trace.
#pragma once

#include <string>

#include "replay/recording.hpp"

namespace orrery::cli {

// Its last step is the process's present state. Throws std::runtime_error, which names the cause.
replay::recording recording_of_process(int pid);

// The process, unless `pid` is 0.
replay::recording open_trace_or_process(const std::string& trace, int pid);

}  // namespace orrery::cli
