// A recording in the formats of other tools. docs/explain.md describes what each holds.
//
// Both write as they go, and make ASCII only.
#pragma once

#include <functional>
#include <string_view>

namespace orrery::replay {

class recording;

using text_sink = std::function<void(std::string_view)>;

// One JSON object a line: the first about the trace, and then one for each step.
void export_json_lines(const recording& run, const text_sink& write);

// The Trace Event Format, in JSON, which Perfetto opens.
void export_perfetto(const recording& run, const text_sink& write);

}  // namespace orrery::replay
