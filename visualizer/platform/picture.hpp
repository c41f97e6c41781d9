// Saves frames as PNGs, with no display.
#pragma once

#include <filesystem>
#include <string>

#include "app.hpp"

namespace orrery::visualizer {

// Throws std::runtime_error, with a message for the user.
void save_picture(app& drawn, int width, int height, const std::string& path);

// Writes handout.md and a picture of each noted step into a new or empty folder. Throws likewise.
void save_handout(app& drawn, int width, int height, const std::filesystem::path& folder,
                  bool with_answers);

}  // namespace orrery::visualizer
