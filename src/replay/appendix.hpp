// Adds to a finished trace what only the tool that ran the program knows.
#pragma once

#include <map>
#include <string>

#include "orrery/trace/events.hpp"

namespace orrery::replay {

// `sources` maps a path from recording::source_paths() to the file's text. A file larger than
// trace::max_source_size is left out. Throws trace_error, and leaves the recorded events as they
// were.
void append_to_trace(const std::string& path, const std::map<std::string, std::string>& sources,
                     trace::program_exited exit);

}  // namespace orrery::replay
