// Saves one frame as a PNG, with no display.
#pragma once

#include <string>

#include "app.hpp"

namespace orrery::visualizer {

// Throws std::runtime_error, with a message for the user.
void save_picture(app& drawn, int width, int height, const std::string& path);

}  // namespace orrery::visualizer
