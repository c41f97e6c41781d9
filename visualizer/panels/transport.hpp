// The controls that move through the run, and the sentence that tells the present step.
#pragma once

#include <functional>

#include "session.hpp"
#include "ui/canvas.hpp"

namespace orrery::visualizer {

// `step_forward` is told whether to take every event.
void draw_transport(canvas& ui, session& shown, rect row,
                    const std::function<void(bool)>& step_forward);
void draw_story_line(canvas& ui, const session& shown, rect box);

}  // namespace orrery::visualizer
