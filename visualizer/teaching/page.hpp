// Prose that runs down a panel, with `code`, **stress**, and "step 12" as a link to that step.
#pragma once

#include <string_view>

#include "session.hpp"
#include "ui/widgets.hpp"

namespace orrery::visualizer {

class page {
 public:
  // The box's height is not a limit.
  page(canvas& drawn_on, session& stepped, rect box)
      : ui(drawn_on), shown(stepped), top_(box.y), next_{box.x, box.y, box.w, 0} {}

  canvas& ui;
  session& shown;
  bool links_steps = true;

  [[nodiscard]] float height() const { return next_.y - top_; }
  [[nodiscard]] float width() const { return next_.w; }

  // Takes the room for something that the caller draws.
  rect row(float height);
  void gap(float height) { next_.y += height; }

  // Each line of the text is a paragraph.
  void prose(std::string_view text, colour paint, face style = face::body, float indent = 0);

  // On a tinted ground, under a small label.
  void aside(std::string_view label, std::string_view text, tone shade);

  // How much height fill(page&) takes at this width. Nothing is drawn or clicked.
  template <class Fill>
  static float measure(canvas& ui, session& shown, float width, Fill fill) {
    const clipped nowhere(ui, {});
    page unseen(ui, shown, {0, 0, width, 0});
    fill(unseen);
    return unseen.height();
  }

  template <class Fill>
  static void scrolled(canvas& ui, session& shown, scroller& scroll, rect box, Fill fill) {
    const float width = box.w - scroller::bar_width;
    scroll.update(ui, box, measure(ui, shown, width, fill));
    const clipped inside(ui, box);
    page seen(ui, shown, {box.x, box.y - static_cast<float>(scroll.offset()), width, 0});
    fill(seen);
  }

 private:
  void paragraph(std::string_view text, colour paint, face style, float indent);

  float top_;
  rect next_;
};

}  // namespace orrery::visualizer
