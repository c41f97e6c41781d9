// What the user does, in terms that no window system owns.
#pragma once

#include <cstdint>

#include "ui/geometry.hpp"

namespace orrery::visualizer {

enum class key : std::uint8_t {
  character,
  left,
  right,
  up,
  down,
  home,
  end,
  page_up,
  page_down,
  enter,
  escape,
  backspace,
  erase,  // Delete
  tab,
};

struct key_press {
  key code = key::character;
  char32_t character = 0;  // as the keyboard's layout gives it, so Shift is already part of it
  bool shift = false;
  bool control = false;

  bool operator==(const key_press&) const = default;
};

// The pointer during one frame, in pixels. A frame sees at most one press or release.
struct pointer_input {
  point at{-1, -1};
  point pressed_at{-1, -1};
  point moved;  // since the last frame
  point wheel;
  bool down = false;
  bool clicked = false;  // released where it was pressed
  bool shift = false;
  bool control = false;
};

}  // namespace orrery::visualizer
