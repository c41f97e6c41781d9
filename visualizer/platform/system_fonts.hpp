// Finds fonts through fontconfig.
#pragma once

#include "ui/fonts.hpp"

namespace orrery::visualizer {

// Inter and JetBrains Mono where they are installed, and otherwise the system's own choice.
font_file find_system_font(family wanted, char32_t character);

}  // namespace orrery::visualizer
