#include "ui/canvas.hpp"

#include <cfloat>
#include <cmath>
#include <utility>

namespace orrery::visualizer {
namespace {

constexpr std::string_view ellipsis = "…";

// The " #12" or " ×1,000" that ends a title. It tells long names apart, so shortening keeps it.
std::string_view numbered_tail(std::string_view text) {
  const std::size_t space = text.rfind(' ');
  if (space == std::string_view::npos) return {};
  const std::string_view tail = text.substr(space);
  return tail.starts_with(" #") || tail.starts_with(" ×") ? tail : std::string_view{};
}

}  // namespace

canvas::canvas(fonts& typefaces, const theme& palette, float scale, const frame_input& frame)
    : colours(palette),
      fonts_(&typefaces),
      list_(ImGui::GetBackgroundDrawList()),
      scale_(scale),
      frame_(frame),
      pointer_(frame.pointer),
      clips_{{0, 0, frame.pixels.x / scale, frame.pixels.y / scale}} {
  for (point* each : {&pointer_.at, &pointer_.pressed_at, &pointer_.moved}) {
    *each = {each->x / scale, each->y / scale};
  }
}

ImVec2 canvas::snapped(point p) const {
  return {std::round(p.x * scale_), std::round(p.y * scale_)};
}

rect canvas::in_pixels(rect box) const {
  return {box.x * scale_, box.y * scale_, box.w * scale_, box.h * scale_};
}

float canvas::stroke(float thickness) const {
  return thickness <= 1 ? std::max(1.F, std::floor(scale_)) : thickness * scale_;
}

void canvas::fill(rect box, colour paint, float radius) {
  if (!visible(box)) return;
  list_->AddRectFilled(snapped({box.x, box.y}), snapped({box.right(), box.bottom()}), paint,
                       radius * scale_);
}

void canvas::outline(rect box, colour paint, float radius, float thickness) {
  if (!visible(box)) return;
  list_->AddRect(snapped({box.x, box.y}), snapped({box.right(), box.bottom()}), paint,
                 radius * scale_, 0, stroke(thickness));
}

void canvas::hatch(rect box, colour paint) {
  constexpr float pitch = 7;
  const rect shown = box.common(clip());
  if (shown.empty()) return;
  const clipped inside(*this, shown);
  const auto stripes = static_cast<int>((shown.w + box.h) / pitch);
  for (int stripe = 0; stripe <= stripes; ++stripe) {
    const float x = shown.x + times(stripe, pitch);
    line({x - box.h, box.bottom()}, {x, box.y}, paint, 1.2F);
  }
}

void canvas::line(point from, point to, colour paint, float thickness) {
  const ImVec2 a = snapped(from);
  const ImVec2 b = snapped(to);
  if (a.x != b.x && a.y != b.y) {
    list_->AddLine(a, b, paint, stroke(thickness));
    return;
  }
  // Upright and level lines cover whole pixels, and so stay sharp.
  const float across = std::round(stroke(thickness));
  const float before = std::floor(across / 2);
  list_->AddRectFilled({std::min(a.x, b.x) - before, std::min(a.y, b.y) - before},
                       {std::max(a.x, b.x) - before + across, std::max(a.y, b.y) - before + across},
                       paint);
}

void canvas::dashes(point from, point to, colour paint, float thickness) {
  const float length = std::hypot(to.x - from.x, to.y - from.y);
  const int count = std::clamp(static_cast<int>(length / 7), 1, 400);
  const auto at = [&](float dash) {
    const float part = dash / (static_cast<float>(count) - 0.45F);
    return point{from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part};
  };
  for (int dash = 0; dash < count; ++dash) {
    line(at(static_cast<float>(dash)), at(static_cast<float>(dash) + 0.55F), paint, thickness);
  }
}

void canvas::curve(point from, point leaving, point arriving, point to, colour paint,
                   float thickness) {
  list_->AddBezierCubic(exact(from), exact(leaving), exact(arriving), exact(to), paint,
                        thickness * scale_);
}

void canvas::arrow_head(point tip, point from, colour paint, float size) {
  const float length = std::max(0.01F, std::hypot(tip.x - from.x, tip.y - from.y));
  const point back{(from.x - tip.x) / length * size, (from.y - tip.y) / length * size};
  const point side{back.y * 0.55F, -back.x * 0.55F};
  polygon(tip, {{0, 0}, {back.x + side.x, back.y + side.y}, {back.x - side.x, back.y - side.y}},
          paint);
}

void canvas::disc(point centre, float radius, colour paint) {
  list_->AddCircleFilled(exact(centre), radius * scale_, paint);
}

void canvas::ring(point centre, float radius, colour paint, float thickness) {
  list_->AddCircle(exact(centre), radius * scale_, paint, 0, thickness * scale_);
}

void canvas::polygon(point origin, std::initializer_list<point> clockwise, colour paint) {
  for (const point corner : clockwise) {
    list_->PathLineTo(exact({origin.x + corner.x, origin.y + corner.y}));
  }
  list_->PathFillConvex(paint);
}

float canvas::width(std::string_view text, face style) {
  if (text.empty()) return 0;
  const ImVec2 size = fonts_->font(style)->CalcTextSizeA(fonts_->pixels(style), FLT_MAX, 0,
                                                         text.data(), text.data() + text.size());
  return size.x / scale_;
}

// How many bytes of the text fit. It looks no further, so a long text costs no more than a short.
std::size_t canvas::fitting(std::string_view text, face style, float room) {
  if (text.empty() || room <= 0) return 0;
  const char* rest = nullptr;
  fonts_->font(style)->CalcTextSizeA(fonts_->pixels(style), room * scale_ + 0.5F, 0, text.data(),
                                     text.data() + text.size(), &rest);
  return static_cast<std::size_t>(rest - text.data());
}

std::string canvas::shortened(std::string_view text, face style, float room) {
  std::string tail = std::string(ellipsis).append(numbered_tail(text));
  if (width(tail, style) + 12 > room) tail = ellipsis;
  std::string_view head = text.substr(0, fitting(text, style, room - width(tail, style)));
  while (head.ends_with(' ')) head.remove_suffix(1);
  return head.empty() ? std::string() : std::string(head) + tail;
}

float canvas::text(rect box, std::string_view text, face style, colour paint, align side) {
  std::string shorter;
  if (fitting(text, style, box.w) < text.size()) {
    if (hovered(box)) tooltip(std::string(text));
    shorter = shortened(text, style, box.w);
    text = shorter;
  }
  rect ink = box.middle(fonts::height(style));
  ink.w = width(text, style);
  if (side != align::left) ink.x += (box.w - ink.w) / (side == align::centre ? 2.F : 1.F);
  if (!visible(ink)) return ink.w;
  fonts_->need(text);
  list_->AddText(fonts_->font(style), fonts_->pixels(style), snapped({ink.x, ink.y}), paint,
                 text.data(), text.data() + text.size());
  if (frame_.transcript != nullptr) {
    frame_.transcript->push_back({std::string(text), in_pixels(ink), in_pixels(clip())});
  }
  return ink.w;
}

void canvas::text_left(rect& row, std::string_view text, face style, colour paint, float gap) {
  if (!text.empty()) row.cut_left(this->text(row, text, style, paint) + gap);
}

void canvas::text_right(rect& row, std::string_view text, face style, colour paint, float gap) {
  if (!text.empty()) row.cut_right(this->text(row, text, style, paint, align::right) + gap);
}

std::vector<std::string_view> canvas::wrap(std::string_view text, face style, float room,
                                           std::size_t most_lines) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::size_t length = fitting(text, style, room);
    if (length == 0 || lines.size() + 1 >= most_lines) length = text.size();
    if (length < text.size()) {
      std::size_t space = text.rfind(' ', length);
      // A task's number stays with its name.
      if (space != std::string_view::npos && space > 0 && text.substr(space).starts_with(" #")) {
        space = text.rfind(' ', space - 1);
      }
      if (space != std::string_view::npos && space > 0) length = space;
    }
    lines.push_back(text.substr(0, length));
    text.remove_prefix(length);
    if (text.starts_with(' ')) text.remove_prefix(1);
  }
  return lines;
}

float canvas::paragraph(rect box, std::string_view text, face style, colour paint,
                        std::size_t most_lines) {
  rect row{box.x, box.y, box.w, line_height(style)};
  for (const std::string_view each : wrap(text, style, box.w, most_lines)) {
    if (clip().common(row).h > row.h - 2) this->text(row, each, style, paint);  // no half lines
    row.y += row.h;
  }
  return row.y - box.y;
}

bool canvas::hovered(rect box) const {
  return pointer_enabled_ && !pointer_.down && box.common(clip()).contains(pointer_.at);
}

bool canvas::held(rect box) const {
  return pointer_enabled_ && pointer_.down && box.common(clip()).contains(pointer_.pressed_at);
}

bool canvas::clicked(rect box) {
  if (!hovered(box) || !std::exchange(pointer_.clicked, false)) return false;
  animate();  // what is already drawn doesn't show the click's effect
  return true;
}

void canvas::draw_tooltip() {
  constexpr std::size_t most_lines = 12;
  constexpr float padding = 8;
  const std::string tip = std::exchange(tooltip_, {});
  const auto lines = wrap(tip, face::small, 420, most_lines);
  if (lines.empty()) return;
  rect box{0, 0, 0, times(lines.size(), line_height(face::small)) + 2 * padding};
  for (const std::string_view each : lines) box.w = std::max(box.w, width(each, face::small));
  box.w = std::min(box.w, 420.F) + 2 * padding + 1;
  box.x = std::max(4.F, std::min(pointer_.at.x + 12, bounds().w - box.w - 4));
  box.y = pointer_.at.y + 20;
  if (box.bottom() > bounds().h - 4) box.y = pointer_.at.y - box.h - 10;
  fill(box, colours.text, 6);
  rect row{box.x + padding, box.y + padding, box.w - 2 * padding, line_height(face::small)};
  for (const std::string_view each : lines) {
    text(row, each, face::small, colours.panel);
    row.y += row.h;
  }
}

clipped::clipped(canvas& ui, rect box) : ui_(&ui) {
  box = box.common(ui.clip());
  ui.clips_.push_back(box);
  ui.list_->PushClipRect(ui.snapped({box.x, box.y}), ui.snapped({box.right(), box.bottom()}));
}

clipped::~clipped() {
  ui_->clips_.pop_back();
  ui_->list_->PopClipRect();
}

}  // namespace orrery::visualizer
