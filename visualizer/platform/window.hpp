// Shows the app in a desktop window.
#pragma once

#include <optional>

#include "app.hpp"

namespace orrery::visualizer {

struct window_size {
  int width = 0;
  int height = 0;
};

// Returns when the window is closed. With no size, it takes most of the screen.
// Throws std::runtime_error, with a message for the user, if there can be no window.
void run_window(app& shown, std::optional<window_size> size);

}  // namespace orrery::visualizer
