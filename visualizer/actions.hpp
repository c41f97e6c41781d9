// Every key, in one table: the same rows act on a key press and make the list that `?` shows.
#pragma once

#include "ui/canvas.hpp"
#include "ui/input.hpp"

namespace orrery::visualizer {

class app;

// False if the key does nothing here.
bool perform(app& whole, const key_press& pressed);

void draw_keys(canvas& ui, bool is_live);

}  // namespace orrery::visualizer
