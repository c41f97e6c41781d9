// Points and rectangles, in layout units. The canvas turns them into pixels.
#pragma once

#include <algorithm>

namespace orrery::visualizer {

struct point {
  float x = 0;
  float y = 0;
};

struct rect {
  float x = 0;
  float y = 0;
  float w = 0;
  float h = 0;

  [[nodiscard]] float right() const { return x + w; }
  [[nodiscard]] float bottom() const { return y + h; }
  [[nodiscard]] point centre() const { return {x + w / 2, y + h / 2}; }

  [[nodiscard]] bool contains(point p) const {
    return p.x >= x && p.x < right() && p.y >= y && p.y < bottom();
  }
  [[nodiscard]] rect inset(float dx, float dy) const {
    return {x + dx, y + dy, std::max(0.F, w - 2 * dx), std::max(0.F, h - 2 * dy)};
  }
  [[nodiscard]] rect moved(float dx, float dy) const { return {x + dx, y + dy, w, h}; }

  // The band of this height through the middle.
  [[nodiscard]] rect middle(float height) const { return {x, y + (h - height) / 2, w, height}; }

  [[nodiscard]] rect common(rect other) const {
    const float left = std::max(x, other.x);
    const float top = std::max(y, other.y);
    return {left, top, std::max(0.F, std::min(right(), other.right()) - left),
            std::max(0.F, std::min(bottom(), other.bottom()) - top)};
  }
  [[nodiscard]] bool empty() const { return w <= 0 || h <= 0; }

  // Each takes a strip off one side and returns it. What is cut from one rectangle can't overlap.
  rect cut_left(float width) {
    width = std::clamp(width, 0.F, std::max(w, 0.F));
    x += width;
    w -= width;
    return {x - width, y, width, h};
  }
  rect cut_right(float width) {
    width = std::clamp(width, 0.F, std::max(w, 0.F));
    w -= width;
    return {right(), y, width, h};
  }
  rect cut_top(float height) {
    height = std::clamp(height, 0.F, std::max(h, 0.F));
    y += height;
    h -= height;
    return {x, y - height, w, height};
  }
  rect cut_bottom(float height) {
    height = std::clamp(height, 0.F, std::max(h, 0.F));
    h -= height;
    return {x, bottom(), w, height};
  }
};

// The length of `count` things of one size.
template <class Count>
float times(Count count, float size) {
  return static_cast<float>(count) * size;
}

}  // namespace orrery::visualizer
