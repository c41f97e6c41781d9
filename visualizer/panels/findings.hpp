// The mistakes that the run shows: a card for each, and a mark for each over the Timeline.
#pragma once

#include <vector>

#include "panels/lanes.hpp"
#include "session.hpp"
#include "ui/widgets.hpp"

namespace orrery::visualizer {

class findings_tab {
 public:
  void draw(canvas& ui, session& shown, rect tools, rect box);
  static void go_to_next(session& shown, bool backwards);

 private:
  scroller scroll_;
  float height_ = 0;
  step_number followed_ = never;
};

void draw_finding_marks(canvas& ui, session& shown, const step_scale& scale, rect lane);

}  // namespace orrery::visualizer
