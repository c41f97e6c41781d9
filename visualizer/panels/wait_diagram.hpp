// A task's chain of waits as a graph: a box for each task, and an arrow to whoever it waits for.
#pragma once

#include "replay/why.hpp"
#include "session.hpp"
#include "ui/canvas.hpp"

namespace orrery::visualizer {

// Draws from the top of the box, and returns the height that it took. A click selects a task.
float draw_wait_diagram(canvas& ui, session& shown, const replay::wait_chain& chain, rect box);

}  // namespace orrery::visualizer
