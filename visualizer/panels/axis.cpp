#include "panels/axis.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "replay/names.hpp"

namespace orrery::visualizer {
namespace {

// The smallest of 1, 2, 5, 10, 20 and so on that is at least this.
double round_interval(double least) {
  const double power = std::pow(10.0, std::floor(std::log10(std::max(least, 1.0))));
  for (const double multiple : {1.0, 2.0, 5.0}) {
    if (power * multiple >= least) return power * multiple;
  }
  return power * 10;
}

// With as many digits as tell one tick from the next.
std::string time_label(double nanoseconds, double interval) {
  const bool in_seconds = nanoseconds >= 1e9 || interval >= 1e8;
  const double unit = in_seconds ? 1e9 : 1e6;
  const int digits = std::max(0, static_cast<int>(std::ceil(std::log10(unit / interval) - 1e-9)));
  return fmt::format("{:.{}f} {}", nanoseconds / unit, digits, in_seconds ? "s" : "ms");
}

}  // namespace

axis::axis(const replay::recording& run) {
  reload(run);
}

void axis::reload(const replay::recording& run) {
  scale_.run = &run;
  scale_.last = run.last_step();
}

void axis::zoom_at(double factor, double fixed) {
  const double narrowest = scale_.time_share > 0 ? 1e-9 : 8.0 / std::max(scale_.last, 8U);
  const double width = scale_.to - scale_.from;
  const double wanted = std::clamp(width / factor, std::min(narrowest, width), 1.0);
  scale_.from = fixed - (fixed - scale_.from) * wanted / width;
  scale_.to = scale_.from + wanted;
  pan(0);
}

void axis::zoom(double factor, step_number around) {
  zoom_at(factor, std::clamp(scale_.fraction_of(around), scale_.from, scale_.to));
}

void axis::pan(double screens) {
  const double width = std::min(scale_.to - scale_.from, 1.0);
  scale_.from = std::clamp(scale_.from + screens * width, 0.0, 1 - width);
  scale_.to = scale_.from + width;
}

void axis::show_all() {
  scale_.from = 0;
  scale_.to = 1;
}

void axis::toggle_time() {
  scale_.time_share = 1 - scale_.time_share;
  show_all();
}

void axis::draw_tools(canvas& ui, const session& shown, rect& row) {
  if (text_button(ui, row, "+", "Zoom in (+, or Ctrl and the wheel)")) zoom(2, shown.step());
  if (text_button(ui, row, "−", "Zoom out (-). 0 shows the whole run.")) zoom(0.5, shown.step());
  if (text_button(ui, row, scale_.time_share > 0 ? "spaced by time" : "spaced by steps",
                  "Space the steps evenly, or by the clock (t)")) {
    toggle_time();
  }
}

void axis::draw_ruler(canvas& ui, const session& shown) const {
  constexpr float spacing = 110;
  const auto duration = static_cast<double>(shown.run().time_at(scale_.last).count());
  const bool by_time = scale_.time_share > 0 && duration > 0;
  const double extent = by_time ? duration : std::max(scale_.last, 1U);
  const double in_view = (scale_.to - scale_.from) * extent;
  const double interval = round_interval(in_view * spacing / scale_.area.w);
  const auto first = static_cast<std::int64_t>(std::ceil(scale_.from * extent / interval));
  const auto last = static_cast<std::int64_t>(scale_.to * extent / interval);
  for (std::int64_t tick = first; tick <= last; ++tick) {
    const double value = static_cast<double>(tick) * interval;
    const float x = scale_.area.x +
                    static_cast<float>((value - scale_.from * extent) / in_view * scale_.area.w);
    ui.line({x, area_.y + 6}, {x, area_.bottom()}, faded(ui.colours.border, 0.6F));
    const std::string label = by_time ? time_label(value, interval)
                                      : (tick == first ? "step " : "") +
                                            replay::with_commas(static_cast<std::uint64_t>(value));
    const rect room{x + 5, area_.y, area_.right() - x - 5, ruler_height};
    if (ui.width(label, face::small) <= room.w) ui.text(room, label, face::small, ui.colours.muted);
  }
}

void axis::begin(canvas& ui, session& shown, rect area) {
  area_ = area;
  scale_.area = area.inset(10, 0);
  if (scale_.area.empty()) return;
  const pointer_input& pointer = ui.pointer();
  const rect ruler = area.cut_top(ruler_height);
  if (ui.held(ruler)) {
    shown.go_to(scale_.step_at(pointer.at.x));
    ui.animate();
  } else if (ui.held(area)) {
    pan(-pointer.moved.x / scale_.area.w);
  } else if (ui.hovered(area_)) {
    pan(-0.1 * (pointer.wheel.x + (pointer.shift ? pointer.wheel.y : 0)));
    if (pointer.wheel.y != 0 && (pointer.control || ui.hovered(ruler))) {
      const double along = (pointer.at.x - scale_.area.x) / scale_.area.w;
      zoom_at(std::pow(1.3, pointer.wheel.y), scale_.from + along * (scale_.to - scale_.from));
    }
  }
  if (std::exchange(followed_, shown.step()) != shown.step()) {
    const double along = (scale_.fraction_of(followed_) - scale_.from) / (scale_.to - scale_.from);
    if (along < 0 || along > 1) pan(along - 0.5);
  }
  draw_ruler(ui, shown);
  const clipped inside(ui, area_);
  draw_playhead(ui, {scale_.x_of(shown.step()), area.y}, area.bottom());
}

void axis::end(canvas& ui, session& shown) const {
  const clipped inside(ui, area_);
  const float x = scale_.x_of(shown.step());
  const float top = area_.y + ruler_height;
  // What is yet to happen is veiled.
  ui.fill({x, top, area_.right() - x, area_.bottom() - top}, faded(ui.colours.panel, 0.2F));
  ui.line({x, top}, {x, area_.bottom()}, faded(ui.colours[tone::accent].solid, 0.3F), 1.5F);
  if (ui.clicked(area_)) shown.go_to(scale_.step_at(ui.pointer().at.x));
}

}  // namespace orrery::visualizer
