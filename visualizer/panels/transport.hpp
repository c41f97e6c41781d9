// The controls that move through the run, and the sentence that tells the present step.
#pragma once

#include "session.hpp"
#include "ui/canvas.hpp"

namespace orrery::visualizer {

void draw_transport(canvas& ui, session& shown, rect row);
void draw_story_line(canvas& ui, const session& shown, rect box);

}  // namespace orrery::visualizer
