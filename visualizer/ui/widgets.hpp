// The few controls and ornaments that the panels share.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>

#include "ui/canvas.hpp"

namespace orrery::visualizer {

enum class icon : std::uint8_t {
  none,
  first,
  back,
  play,
  pause,
  forward,
  last,
  search,
  contrast,
  orrery,
  folded,
  unfolded,
  stop,
  shield,
  gave_way,
  thrown,
  exception,
  clock,
  flag,
  warning,
  wake,
  swatch,
};

void draw_icon(canvas& ui, icon which, point centre, colour paint);

// Draws a panel's background, and returns the room inside it.
rect panel(canvas& ui, rect box);

// Takes a heading off the top of a panel, and returns what is left of the heading's row.
rect panel_heading(canvas& ui, rect& inside, std::string_view heading);

// A label on a coloured ground. It takes its room from one end of a row, and returns its box.
rect chip_left(canvas& ui, rect& row, std::string_view label, tone shade, icon mark = icon::none);
rect chip_right(canvas& ui, rect& row, std::string_view label, tone shade, icon mark = icon::none);
float chip_width(canvas& ui, std::string_view label, icon mark = icon::none);

bool icon_button(canvas& ui, rect box, icon which, std::string_view hint);

// A button that takes its room from the right of a row.
bool text_button(canvas& ui, rect& row, std::string_view label, std::string_view hint);

// Takes a row for tabs off the top of a panel, and then each tab's name off the left of that row.
rect tab_bar(canvas& ui, rect& inside);
bool tab_label(canvas& ui, rect& bar, std::string_view name, bool is_open);

// The ground of a row in a list. True if it was clicked.
bool list_row(canvas& ui, rect row, bool chosen);

// Dims the window and draws a box in its middle, which any key closes. Returns the room inside.
rect dialog(canvas& ui, point size, std::string_view heading);

// What a panel says when it has nothing to show.
void empty_note(canvas& ui, rect box, std::string_view heading, std::string_view detail);

struct legend_entry {
  icon mark;
  tone shade;
  std::string_view meaning;
};

// Draws as many entries as fit, against the right of the row.
void legend(canvas& ui, rect row, std::initializer_list<legend_entry> entries);

// The vertical position in something taller than its box. It is a double because a float can't
// count the pixels of a million rows.
class scroller {
 public:
  // Takes the wheel and the keys, and draws the bar along the right edge of the box.
  void update(canvas& ui, rect box, double content);

  // Moves, at the next update, just far enough to show this part.
  void reveal(double top, double height);

  [[nodiscard]] double offset() const { return offset_; }

  // Calls draw(index, box) for the visible ones among rows of one height.
  template <class Draw>
  void rows(canvas& ui, rect box, std::size_t count, float height, Draw draw) {
    update(ui, box, static_cast<double>(count) * height);
    const clipped inside(ui, box);
    for (auto index = static_cast<std::size_t>(offset_ / height); index < count; ++index) {
      const float y = row_top(box, index, height);
      if (y >= box.bottom()) break;
      draw(index, rect{box.x, y, box.w - bar_width, height});
    }
  }
  void reveal_row(std::size_t index, float height) {
    reveal((static_cast<double>(index) - 1) * height, 3.0 * height);
  }
  [[nodiscard]] float row_top(rect box, std::size_t index, float height) const {
    return box.y + static_cast<float>(static_cast<double>(index) * height - offset_);
  }

  static constexpr float bar_width = 10;

 private:
  double offset_ = 0;
  double wanted_top_ = 0;
  double wanted_height_ = 0;
};

}  // namespace orrery::visualizer
