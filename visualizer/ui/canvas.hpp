// One frame's drawing and pointing, in layout units, on an ImGui draw list.
//
// Text goes straight to the draw list and never through a format string or a widget's label, so a
// trace's `%` and `##` stay text. Text is always given a box, and is shortened to fit it.
#pragma once

#include <imgui.h>

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "ui/fonts.hpp"
#include "ui/geometry.hpp"
#include "ui/input.hpp"
#include "ui/theme.hpp"

namespace orrery::visualizer {

enum class align : std::uint8_t { left, centre, right };

// A piece of text as it appeared on the screen.
struct drawn_text {
  std::string text;
  rect pixels;
  rect clip;
};

struct frame_input {
  point pixels;  // the size of the picture
  pointer_input pointer;
  float seconds = 0;                              // since the last frame
  bool still = false;                             // a picture: nothing is caught in mid-glide
  std::vector<drawn_text>* transcript = nullptr;  // if set, gets all that can be read
};

class canvas {
 public:
  canvas(fonts& typefaces, const theme& palette, float scale, const frame_input& frame);

  const theme& colours;

  [[nodiscard]] rect bounds() const { return clips_.front(); }
  [[nodiscard]] rect clip() const { return clips_.back(); }
  [[nodiscard]] bool visible(rect box) const { return !clip().common(box).empty(); }

  void fill(rect box, colour paint, float radius = 0);
  void outline(rect box, colour paint, float radius = 0, float thickness = 1);
  void hatch(rect box, colour paint);
  void line(point from, point to, colour paint, float thickness = 1);
  void dashes(point from, point to, colour paint, float thickness = 1);
  void curve(point from, point leaving, point arriving, point to, colour paint, float thickness);
  void arrow_head(point tip, point from, colour paint, float size = 6);
  void disc(point centre, float radius, colour paint);
  void ring(point centre, float radius, colour paint, float thickness = 1.5F);
  void polygon(point origin, std::initializer_list<point> clockwise, colour paint);

  [[nodiscard]] float width(std::string_view text, face style);

  // Draws one line in the middle of the box's height, and returns its width. Text that has to be
  // shortened is shown whole in a tooltip.
  float text(rect box, std::string_view text, face style, colour paint, align side = align::left);

  // Draws at one end of a row, and takes that much of the row and a gap.
  void text_left(rect& row, std::string_view text, face style, colour paint, float gap = 8);
  void text_right(rect& row, std::string_view text, face style, colour paint, float gap = 8);

  // Breaks text into lines. The last one allowed holds all the rest.
  std::vector<std::string_view> wrap(std::string_view text, face style, float room,
                                     std::size_t most_lines);
  // Draws from the top of the box, and returns the height that it took.
  float paragraph(rect box, std::string_view text, face style, colour paint,
                  std::size_t most_lines);
  [[nodiscard]] static float line_height(face style) { return fonts::height(style) + 3; }

  [[nodiscard]] const pointer_input& pointer() const { return pointer_; }
  [[nodiscard]] bool hovered(rect box) const;
  [[nodiscard]] bool held(rect box) const;  // the button went down in it, and is still down
  bool clicked(rect box);                   // the first to ask takes the click
  void tooltip(std::string text) { tooltip_ = std::move(text); }

  // What lies beneath an overlay is drawn with the pointer turned off.
  void enable_pointer(bool enabled) { pointer_enabled_ = enabled; }

  float key_scroll = 0;  // notches of scrolling that the keyboard gives the panel being drawn

  [[nodiscard]] float seconds() const { return frame_.seconds; }
  [[nodiscard]] bool still() const { return frame_.still; }
  void animate() { animating_ = true; }
  [[nodiscard]] bool animating() const { return animating_; }

  void draw_tooltip();

 private:
  friend class clipped;

  [[nodiscard]] ImVec2 exact(point p) const { return {p.x * scale_, p.y * scale_}; }
  [[nodiscard]] ImVec2 snapped(point p) const;
  [[nodiscard]] rect in_pixels(rect box) const;
  [[nodiscard]] float stroke(float thickness) const;
  std::size_t fitting(std::string_view text, face style, float room);
  std::string shortened(std::string_view text, face style, float room);

  fonts* fonts_;
  ImDrawList* list_;
  float scale_;
  frame_input frame_;
  pointer_input pointer_;
  std::vector<rect> clips_;
  std::string tooltip_;
  bool pointer_enabled_ = true;
  bool animating_ = false;
};

// Confines drawing and pointing to a box for as long as it lives.
class clipped {
 public:
  clipped(canvas& ui, rect box);
  ~clipped();
  clipped(const clipped&) = delete;
  clipped& operator=(const clipped&) = delete;

 private:
  canvas* ui_;
};

}  // namespace orrery::visualizer
