// The window as a slide: the step's sentence, one panel and the note, in type for the back of a
// room.
#pragma once

#include "ui/widgets.hpp"

namespace orrery::visualizer {

class workspace;

// Makes the smallest text 24 pixels or more, at 1280x720 and at 1024x768.
float slide_scale(point pixels, int zoom);

class presenter {
 public:
  void draw(canvas& ui, workspace& work, rect box);

 private:
  scroller scroll_;
};

}  // namespace orrery::visualizer
