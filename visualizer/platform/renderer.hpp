// Draws the app's frames with the OpenGL context that is current.
#pragma once

#include "app.hpp"

namespace orrery::visualizer {

class renderer {
 public:
  explicit renderer(app& drawn);
  renderer(const renderer&) = delete;
  renderer& operator=(const renderer&) = delete;
  ~renderer();

  // Builds a frame, and doesn't draw it.
  pace build(const frame_input& frame, float screen_scale);

  // Draws the frame that was built last.
  static void draw();

 private:
  app* app_;
};

}  // namespace orrery::visualizer
