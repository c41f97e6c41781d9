#include "ui/widgets.hpp"

#include <string>
#include <utility>

namespace orrery::visualizer {
namespace {

constexpr float chip_height = 19;
constexpr float chip_padding = 7;
constexpr float icon_room = 15;

rect draw_chip(canvas& ui, rect place, std::string_view label, tone shade, icon mark) {
  const rect box = place.middle(chip_height);
  if (box.w < std::min(chip_width(ui, label, mark) - 1, 30.F)) return {box.x, box.y, 0, 0};
  ui.fill(box, ui.colours[shade].wash, 5);
  rect inside = box.inset(chip_padding - 1, 0);
  if (mark != icon::none) {
    draw_icon(ui, mark, inside.cut_left(icon_room).moved(-1, 0).centre(), ui.colours[shade].solid);
  }
  ui.text(inside, label, face::small_strong, ui.colours[shade].ink, align::centre);
  return box;
}

bool button_ground(canvas& ui, rect box, std::string_view hint) {
  if (ui.hovered(box)) {
    ui.fill(box, ui.colours[tone::accent].wash, 6);
    ui.tooltip(std::string(hint));
  }
  return ui.clicked(box);
}

}  // namespace

void draw_icon(canvas& ui, icon which, point centre, colour paint) {
  const auto at = [&](float dx, float dy) { return point{centre.x + dx, centre.y + dy}; };
  const auto bar = [&](float dx, float w) { ui.fill({centre.x + dx, centre.y - 6, w, 12}, paint); };
  const auto chevron = [&](float towards) {
    ui.line(at(-2.5F * towards, -5.5F), at(3 * towards, 0), paint, 2);
    ui.line(at(-2.5F * towards, 5.5F), at(3 * towards, 0), paint, 2);
  };
  switch (which) {
    case icon::none: break;
    case icon::first:
      bar(-6, 2);
      ui.polygon(centre, {{-3, 0}, {6, -6}, {6, 6}}, paint);
      break;
    case icon::last:
      bar(4, 2);
      ui.polygon(centre, {{-6, -6}, {3, 0}, {-6, 6}}, paint);
      break;
    case icon::back: chevron(-1); break;
    case icon::forward: chevron(1); break;
    case icon::play: ui.polygon(centre, {{-4, -7}, {7, 0}, {-4, 7}}, paint); break;
    case icon::pause:
      bar(-5, 3.5F);
      bar(1.5F, 3.5F);
      break;
    case icon::search:
      ui.ring(at(-1, -1), 4.5F, paint);
      ui.line(at(2, 2), at(5.5F, 5.5F), paint, 1.6F);
      break;
    case icon::contrast:
      ui.ring(centre, 7, paint);
      ui.polygon(centre, {{0, -7}, {3.5F, -6}, {6, -3.5F}, {7, 0}, {6, 3.5F}, {3.5F, 6}, {0, 7}},
                 paint);
      break;
    case icon::orrery:
      ui.ring(centre, 9, paint, 1.3F);
      ui.disc(centre, 3.6F, ui.colours[tone::ready].solid);
      ui.disc(at(6.4F, -6.4F), 2.8F, paint);
      break;
    case icon::folded: ui.polygon(centre, {{-2, -4}, {3, 0}, {-2, 4}}, paint); break;
    case icon::unfolded: ui.polygon(centre, {{-4, -2}, {4, -2}, {0, 3}}, paint); break;
    case icon::stop:
      ui.polygon(centre, {{0, -7}, {7, 0}, {0, 7}, {-7, 0}}, ui.colours.panel);
      ui.polygon(centre, {{0, -5.2F}, {5.2F, 0}, {0, 5.2F}, {-5.2F, 0}}, paint);
      break;
    case icon::shield:
      ui.polygon(centre,
                 {{0, -6}, {5, -4}, {4.6F, 1}, {2.8F, 4}, {0, 6}, {-2.8F, 4}, {-4.6F, 1}, {-5, -4}},
                 paint);
      break;
    case icon::gave_way:
      ui.disc(centre, 5, ui.colours.panel);
      ui.ring(centre, 3.4F, paint, 1.7F);
      break;
    case icon::thrown:
      ui.polygon(centre, {{0, -7}, {6.8F, 5}, {-6.8F, 5}}, ui.colours.panel);
      ui.polygon(centre, {{0, -4.6F}, {4.6F, 3.8F}, {-4.6F, 3.8F}}, paint);
      break;
    case icon::exception:
      ui.disc(centre, 6, paint);
      ui.fill({centre.x - 1, centre.y - 4, 2, 5}, ui.colours.panel);
      ui.disc(at(0, 3), 1.1F, ui.colours.panel);
      break;
    case icon::warning:
      ui.polygon(centre, {{0, -6.5F}, {6, 5.5F}, {-6, 5.5F}}, paint);
      ui.fill({centre.x - 0.8F, centre.y - 2.5F, 1.6F, 4}, ui.colours.panel);
      ui.disc(at(0, 3.4F), 0.9F, ui.colours.panel);
      break;
    case icon::clock:
      ui.disc(centre, 5.5F, ui.colours.panel);
      ui.ring(centre, 4.8F, paint, 1.2F);
      ui.polygon(centre, {{-0.6F, -3}, {0.6F, -3}, {0.6F, 0.6F}, {-0.6F, 0.6F}}, paint);
      ui.polygon(centre, {{0, -0.6F}, {2.6F, -0.6F}, {2.6F, 0.6F}, {0, 0.6F}}, paint);
      break;
    case icon::flag:
      ui.fill({centre.x - 1, centre.y - 7, 1.6F, 14}, paint);
      ui.polygon(centre, {{0, -7}, {8, -3.5F}, {0, 0}}, paint);
      break;
    case icon::wake:
      ui.line(at(-6, 0), at(2, 0), paint, 1.3F);
      ui.arrow_head(at(6, 0.4F), at(0, 0.4F), paint);
      break;
    case icon::swatch: ui.fill({centre.x - 5, centre.y - 5, 10, 10}, paint, 3); break;
  }
}

rect panel(canvas& ui, rect box) {
  ui.fill(box, ui.colours.panel, 8);
  ui.outline(box, ui.colours.border, 8);
  return box.inset(2, 2);
}

rect panel_heading(canvas& ui, rect& inside, std::string_view heading) {
  rect row = inside.cut_top(28).inset(10, 0);
  ui.text_left(row, heading, face::small_strong, ui.colours.muted);
  return row;
}

float chip_width(canvas& ui, std::string_view label, icon mark) {
  return ui.width(label, face::small_strong) + 2 * chip_padding +
         (mark == icon::none ? 0 : icon_room);
}

rect chip_left(canvas& ui, rect& row, std::string_view label, tone shade, icon mark) {
  const rect box = draw_chip(ui, row.cut_left(chip_width(ui, label, mark)), label, shade, mark);
  row.cut_left(5);
  return box;
}

rect chip_right(canvas& ui, rect& row, std::string_view label, tone shade, icon mark) {
  const rect box = draw_chip(ui, row.cut_right(chip_width(ui, label, mark)), label, shade, mark);
  row.cut_right(5);
  return box;
}

bool icon_button(canvas& ui, rect box, icon which, std::string_view hint) {
  const bool clicked = button_ground(ui, box, hint);
  draw_icon(ui, which, box.centre(), ui.colours.text);
  return clicked;
}

bool text_button(canvas& ui, rect& row, std::string_view label, std::string_view hint) {
  const rect box = row.cut_right(std::max(26.F, ui.width(label, face::small) + 18)).middle(24);
  row.cut_right(6);
  const bool clicked = button_ground(ui, box, hint);
  ui.outline(box, ui.colours.border, 6);
  ui.text(box, label, face::small, ui.colours.text, align::centre);
  return clicked;
}

rect tab_bar(canvas& ui, rect& inside) {
  const rect bar = inside.cut_top(34);
  ui.fill({bar.x, bar.bottom() - 1, bar.w, 1}, ui.colours.border);
  return bar.inset(4, 0);
}

bool tab_label(canvas& ui, rect& bar, std::string_view name, bool is_open) {
  const rect label = bar.cut_left(ui.width(name, face::strong) + 24);
  if (is_open)
    ui.fill({label.x + 6, label.bottom() - 3, label.w - 12, 3}, ui.colours[tone::accent].solid, 1);
  ui.text(label, name, face::strong,
          is_open || ui.hovered(label) ? ui.colours.text : ui.colours.muted, align::centre);
  return ui.clicked(label);
}

bool list_row(canvas& ui, rect row, bool chosen) {
  if (chosen || ui.hovered(row)) {
    ui.fill(row, chosen ? ui.colours[tone::accent].wash : ui.colours.well, 5);
  }
  return ui.clicked(row);
}

rect dialog(canvas& ui, point size, std::string_view heading) {
  const rect window = ui.bounds();
  ui.fill(window, faded(0, 0.5F));
  rect inside = panel(ui, window.inset(std::max(8.F, (window.w - size.x) / 2),
                                       std::max(8.F, (window.h - size.y) / 2)))
                    .inset(22, 14);
  ui.text(inside.cut_top(36), heading, face::heading, ui.colours.text);
  ui.text(inside.cut_bottom(24), "Press any key to go on.", face::small, ui.colours.muted);
  inside.cut_top(4);
  return inside;
}

void empty_note(canvas& ui, rect box, std::string_view heading, std::string_view detail) {
  const auto lines = ui.wrap(detail, face::body, std::min(box.w - 32, 520.F), 4);
  const float line = canvas::line_height(face::body);
  rect block = box.inset(16, 0).middle(26 + times(lines.size(), line));
  ui.text(block.cut_top(26), heading, face::strong, ui.colours.text, align::centre);
  for (const std::string_view each : lines) {
    ui.text(block.cut_top(line), each, face::body, ui.colours.muted, align::centre);
  }
}

void legend(canvas& ui, rect row, std::initializer_list<legend_entry> entries) {
  constexpr float gap = 12;
  const auto width_of = [&](const legend_entry& entry) {
    return icon_room + 2 + ui.width(entry.meaning, face::small) + gap;
  };
  float total = 0;
  const legend_entry* end = entries.begin();
  while (end != entries.end() && total + width_of(*end) <= row.w) total += width_of(*end++);
  row.cut_left(row.w - total);
  for (const legend_entry* entry = entries.begin(); entry != end; ++entry) {
    draw_icon(ui, entry->mark, row.cut_left(icon_room).centre(), ui.colours[entry->shade].solid);
    row.cut_left(2);
    ui.text_left(row, entry->meaning, face::small, ui.colours.muted, gap);
  }
}

void scroller::reveal(double top, double height) {
  wanted_top_ = top;
  wanted_height_ = height;
}

void scroller::update(canvas& ui, rect box, double content) {
  constexpr double notch = 48;
  const pointer_input& pointer = ui.pointer();
  if (const double height = std::exchange(wanted_height_, 0); height > 0) {
    offset_ = std::min(std::max(offset_, wanted_top_ + height - box.h), wanted_top_);
  }
  if (ui.hovered(box) && !pointer.control && !pointer.shift) offset_ -= pointer.wheel.y * notch;
  offset_ += std::exchange(ui.key_scroll, 0.F) * notch;

  const double range = std::max(0.0, content - box.h);
  const rect track = rect(box).cut_right(bar_width).inset(0, 2);
  const float thumb = std::max(24.F, static_cast<float>(track.h * box.h / std::max(content, 1.0)));
  const bool has_bar = range > 0.5 && thumb < track.h;
  if (has_bar && ui.held(track)) {
    offset_ = range * (pointer.at.y - track.y - thumb / 2) / (track.h - thumb);
  }
  offset_ = std::clamp(offset_, 0.0, range);
  if (!has_bar) return;
  const float top = track.y + static_cast<float>(offset_ / range) * (track.h - thumb);
  ui.fill({track.x + 3, top, 5, thumb}, faded(ui.colours.muted, ui.hovered(track) ? 0.8F : 0.4F),
          3);
}

}  // namespace orrery::visualizer
