#include "workspace.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "panels/transport.hpp"

namespace orrery::visualizer {
namespace {

constexpr float panel_gap = 8;

// Lets the gap between two panels be dragged. True while it is.
bool is_dragged(canvas& ui, rect handle, const float& share, const float*& dragged) {
  if (!ui.pointer().down) dragged = nullptr;
  if (dragged == nullptr && ui.held(handle)) dragged = &share;
  if (ui.hovered(handle) || dragged == &share) {
    ui.fill(handle.inset(2.5F, 2.5F), ui.colours[tone::accent].solid, 2);
  }
  if (dragged == &share) ui.animate();
  return dragged == &share;
}

// A set is read best with its slots in one row.
float least_stage_width(const replay::history& past) {
  const bool has_large_set =
      std::any_of(past.objects.begin(), past.objects.end(), [](const auto& each) {
        return each.second.kind == replay::object_kind::set && each.second.high_water > 4;
      });
  return has_large_set ? 550 : 466;
}

void look_for_findings(canvas& ui, session& shown) {
  do {
    shown.check_some();
  } while (ui.still() && !shown.is_checked());
  if (!shown.is_checked()) ui.animate();
}

}  // namespace

workspace::workspace(std::unique_ptr<reading> read, std::string name)
    : shown(std::move(read), std::move(name)),
      ruler(shown.run()),
      story(shown.run()),
      slots_(shown.past()),
      least_stage_width_(least_stage_width(shown.past())) {}

void workspace::settle(float seconds) {
  // An open search holds matches in the recording on show.
  if (live && live->update(shown, !search.is_open())) {
    ruler.reload(shown.run());
    story.reload(shown.run());
    drains.reload();
    timeline_.reload();
    slots_.reload(shown.past());
  }
  room.settle(seconds);
}

void workspace::step_forward(bool every_event) {
  if (!live || !live->step_past_the_end(shown)) shown.step_forward(every_event);
}

// Of a live process, its bar says all but this.
std::string workspace::caveat() const {
  const replay::trace_info& info = shown.run().info();
  if (!live || !info.ending) return shown.run().caveat();
  std::string text;
  for (const replay::stuck_scheduler& each : info.stuck) text += describe(each) + ' ';
  return text;
}

void workspace::toggle_crowd() {
  if (open_tab == tab::drains) {
    drains.toggle_crowd(shown);
  } else {
    timeline_.toggle_crowd(shown);
  }
}

void workspace::focus_next_panel(bool backwards) {
  constexpr int count = static_cast<int>(place::count);
  focus_ = static_cast<place>((static_cast<int>(focus_) + (backwards ? count - 1 : 1)) % count);
  if (focus_ == place::side && room.side() == side_page::none) focus_next_panel(backwards);
}

template <class Draw>
void workspace::draw_panel(canvas& ui, place which, rect box, Draw draw) {
  if (box.empty()) return;
  if (which == focus_) ui.key_scroll = std::exchange(key_scroll_, 0.F);
  {
    const clipped inside(ui, box);
    draw(box);
  }
  ui.key_scroll = 0;
  if (which == focus_ && which != place::tabs) ui.outline(box, ui.colours[tone::accent].solid, 8);
}

// Tabs of few rows leave their room to the source and the stage. They share one height, so that
// their names stay under the pointer. Only a drain may take more: it is read as one picture.
float workspace::tabs_height(float space) {
  constexpr float tab_bar = 42;
  constexpr float least_rows = 146;
  if (tabs_share_ > 0) return space * tabs_share_;
  if (live) return space * 0.4F;  // its rows come and go, and the panels should hold still
  const float rows = std::max({least_rows, timeline_.height_needed(shown), slots_.height_needed()});
  const float height = std::min(rows + tab_bar, space * 0.47F);
  if (open_tab != tab::drains) return height;
  return std::max(height, std::min(drains.height_needed(shown) + tab_bar, space * 0.62F));
}

void workspace::draw_top_row(canvas& ui, rect row) {
  constexpr float least_side = 216;
  const rect whole = row;
  // Beside a lesson there may be no room for a third column, and its panels go under the source.
  const bool is_narrow = room.side() != side_page::none && whole.w < 1150;
  const float spare =
      whole.w - least_stage_width_ - panel_gap - (is_narrow ? 0 : least_side + panel_gap);
  const float source_width =
      source_share_ > 0
          ? whole.w * source_share_
          : std::max(whole.w * 0.36F, std::min(source.width_wanted(ui, shown), spare));
  rect left = row.cut_left(std::round(source_width));
  if (is_dragged(ui, row.cut_left(panel_gap), source_share_, dragged_)) {
    source_share_ =
        std::clamp((ui.pointer().at.x - whole.x - panel_gap / 2) / whole.w, 0.15F, 0.5F);
  }
  rect side;
  if (!is_narrow) {
    side = row.cut_right(
        std::clamp(std::round(std::min(whole.w * 0.205F, row.w - panel_gap - least_stage_width_)),
                   least_side, 400.F));
    row.cut_right(panel_gap);
  } else if (shown.selected() != selection{}) {
    side = left.cut_bottom(std::round(left.h * 0.45F));
    left.cut_bottom(panel_gap);
  }
  rect output;
  if (!shown.past().output.empty() && (!is_narrow || side.empty())) {
    rect& column = is_narrow ? left : side;
    const float most =
        std::max(2.F, std::floor((column.h * (is_narrow ? 0.22F : 0.34F) - 34) / 18));
    const float lines = std::clamp(static_cast<float>(shown.past().output.size()), 2.F, most);
    output = column.cut_bottom(38 + lines * 18);
    column.cut_bottom(panel_gap);
  }
  draw_panel(ui, place::source, left, [&](rect box) { source.draw(ui, shown, box); });
  draw_panel(ui, place::stage, row, [&](rect box) { stage_.draw(ui, shown, box); });
  draw_panel(ui, place::output, output, [&](rect box) { output_.draw(ui, shown, box); });
  draw_panel(ui, place::inspector, side, [&](rect box) { inspector_.draw(ui, shown, box); });
}

void workspace::draw_tabs(canvas& ui, rect box) {
  rect inside = panel(ui, box);
  rect bar = tab_bar(ui, inside);
  const tab drawn = open_tab;
  for (std::size_t index = 0; index < tab_names.size(); ++index) {
    const auto each = static_cast<tab>(index);
    if (tab_label(ui, bar, tab_names[index], each == drawn)) open_tab = each;
    if (each == tab::findings && !shown.findings().empty()) {
      bar = {bar.x - 8, bar.y, bar.w + 8, bar.h};
      if (ui.clicked(chip_left(ui, bar, std::to_string(shown.findings().size()), tone::failure)))
        open_tab = tab::findings;
    }
  }
  if (text_button(ui, bar, tabs_fill_window ? "shrink" : "enlarge",
                  "Give this tab the whole window, or take it back (m)")) {
    tabs_fill_window = !tabs_fill_window;
  }
  draw_tab(ui, drawn, bar, inside);
}

void workspace::draw_alone(canvas& ui, std::string_view name, rect box) {
  if (name == "findings") look_for_findings(ui, shown);
  draw_panel(ui, place::tabs, box, [&](rect whole) {
    if (name == "stage") return stage_.draw(ui, shown, whole);
    if (name == "objects") return stage_.draw_objects(ui, shown, whole);
    if (name == "source") return source.draw(ui, shown, whole);
    if (name == "inspector") return inspector_.draw(ui, shown, whole);
    if (name == "output") return output_.draw(ui, shown, whole);
    for (std::size_t index = 0; index < tab_names.size(); ++index) {
      if (name.substr(1) == tab_names[index].substr(1)) open_tab = static_cast<tab>(index);
    }
    rect inside = panel(ui, whole);
    rect bar = tab_bar(ui, inside);
    tab_label(ui, bar, tab_names[static_cast<std::size_t>(open_tab)], true);
    draw_tab(ui, open_tab, bar, inside);
  });
}

void workspace::draw_tab(canvas& ui, tab drawn, rect bar, rect inside) {
  bar.cut_left(12);
  inside = inside.inset(4, 1);
  switch (drawn) {
    case tab::timeline: timeline_.draw(ui, shown, ruler, bar, inside); break;
    case tab::slots: slots_.draw(ui, shown, ruler, bar, inside); break;
    case tab::drains: drains.draw(ui, shown, bar, inside); break;
    case tab::findings: findings_.draw(ui, shown, bar, inside); break;
    case tab::story: story.draw(ui, shown, bar, inside); break;
    case tab::tasks: tasks.draw(ui, shown, bar, inside); break;
  }
}

void workspace::draw(canvas& ui, rect bar, rect box) {
  look_for_findings(ui, shown);
  search.draw_field(ui, bar.cut_right(std::min(190.F, bar.w * 0.18F)).middle(30));
  bar.cut_right(8);
  room.draw_button(ui, bar);
  bar.cut_right(4);
  draw_transport(ui, shown, bar, [this](bool every_event) { step_forward(every_event); });

  if (live) {
    live->draw(ui, shown, box.cut_top(36));
    box.cut_top(6);
  }
  if (const std::string warning = caveat(); !warning.empty()) {
    const rect banner = box.cut_top(26);
    box.cut_top(6);
    ui.fill(banner, ui.colours[tone::ready].wash, 6);
    ui.text(banner.inset(14, 0), warning, face::body, ui.colours[tone::ready].ink);
  }
  draw_story_line(ui, shown, box.cut_top(40));
  box.cut_top(panel_gap);
  if (room.side() != side_page::none) {
    draw_panel(ui, place::side, box.cut_right(std::clamp(std::round(box.w * 0.27F), 280.F, 420.F)),
               [&](rect inside) { room.draw_side(ui, inside); });
    box.cut_right(panel_gap);
  }
  if (room.side() == side_page::predict) return draw_top_row(ui, box);  // the tabs show the future
  if (!tabs_fill_window) {
    const rect whole = box;
    draw_top_row(ui, box.cut_top(std::round(whole.h - tabs_height(whole.h)) - panel_gap));
    if (is_dragged(ui, box.cut_top(panel_gap), tabs_share_, dragged_)) {
      tabs_share_ =
          std::clamp((whole.bottom() - ui.pointer().at.y - panel_gap / 2) / whole.h, 0.2F, 0.7F);
    }
  }
  draw_panel(ui, place::tabs, box, [&](rect inside) { draw_tabs(ui, inside); });
}

}  // namespace orrery::visualizer
