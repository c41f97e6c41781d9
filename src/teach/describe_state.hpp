// Writes a state as the snapshots from which a reader would learn it.
#pragma once

#include "replay/model.hpp"
#include "teach/trace_writer.hpp"

namespace orrery::teach {

// Gives the number of snapshots, each of which a reader counts as one step.
replay::step_number describe_state(const replay::model& known, trace_writer& out);

}  // namespace orrery::teach
