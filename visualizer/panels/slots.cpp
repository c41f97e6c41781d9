#include "panels/slots.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "replay/names.hpp"

namespace orrery::visualizer {
namespace {

// Slots are taken lowest first, so those that were never used come last, and get no row.
std::size_t slots_used(const replay::object_life& set) {
  std::size_t used = set.slots.size();
  while (used > 0 && set.slots[used - 1].empty()) --used;
  return used;
}

void draw_slot(canvas& ui, const session& shown, const step_scale& scale,
               const replay::object_life& set, std::size_t slot, rect lane) {
  const clipped inside(ui, lane);
  const float opened = scale.x_of(set.opened);
  ui.fill({opened, lane.centre().y, scale.x_of(set.ended) - opened, 1}, ui.colours.border);
  const rect band = lane.inset(0, 3);
  const auto draw = [&](const replay::slot_span& span, float left, float right, bool merged) {
    const rect bar{left, band.y, right - left, band.h};
    if (merged) ui.fill(bar, faded(ui.colours[tone::waiting].solid, 0.6F));
    if (merged || span.state == replay::slot_state::free) return;
    const std::string name = replay::printable(shown.run().label(span.label));
    const std::string state = words_for(span.state, span.result);
    const bool pending =
        span.state == replay::slot_state::active || span.state == replay::slot_state::hidden_child;
    const std::string whole = pending ? fmt::format("{}: {}, gen {}", name, state, span.generation)
                                      : fmt::format("{}: {}", name, state);
    draw_bar(ui, bar, tone_of(span.state, span.result), true, whole,
             pending ? name : to_string(span.state));
    if (ui.hovered(bar)) {
      ui.tooltip(fmt::format("{}: {}. Generation {}, started at {}.", name, state, span.generation,
                             replay::place_of(shown.run(), span.site)));
    }
  };
  each_visible(scale, set.slots[slot], set.ended, draw);
}

void draw_heading(canvas& ui, session& shown, const replay::object_life& set, rect row) {
  const bool chosen = set.id == shown.selected().object;
  ui.fill(row.inset(0, 1), chosen ? ui.colours[tone::accent].wash : ui.colours.well, 4);
  if (ui.clicked(row)) shown.select(set.id);
  row = row.inset(8, 0);
  std::string facts = "high water " + replay::count_of(set.high_water, "slot");
  if (const replay::object* alive = shown.now().find(set.id)) {
    facts = fmt::format("{} of {} in use now · {}", alive->level, alive->capacity, facts);
  }
  if (set.holder != task_id::none)
    facts = fmt::format("of {} · {}", shown.title_of(set.holder), facts);
  rect name = rect(row).cut_left(row.w / 2);
  row.cut_left(ui.text(name, set.name, face::small_strong, ui.colours.text) + 8);
  ui.text(row, facts, face::small, ui.colours.muted);
}

}  // namespace

void slots_tab::reload(const replay::history& past) {
  rows_.clear();
  for (const auto& [id, life] : past.objects) {
    if (life.kind != replay::object_kind::set) continue;
    rows_.push_back({&life, std::nullopt});
    const std::size_t used = slots_used(life);
    for (std::size_t slot = 0; slot < used; ++slot) rows_.push_back({&life, slot});
  }
}

float slots_tab::height_needed() const {
  return axis::ruler_height + times(rows_.size(), 24);
}

void slots_tab::follow(const session& shown, float row_height) {
  const object_id wanted = shown.selected().object;
  if (std::exchange(followed_, wanted) == wanted) return;
  const auto found = std::partition_point(rows_.begin(), rows_.end(),
                                          [&](const row& each) { return each.set->id < wanted; });
  if (found == rows_.end() || found->set->id != wanted) return;
  scroll_.reveal(times(found - rows_.begin(), row_height),
                 times(slots_used(*found->set) + 1, row_height));
}

void slots_tab::draw(canvas& ui, session& shown, axis& ruler, rect tools, rect box) {
  if (rows_.empty()) {
    empty_note(ui, box, "This run uses no completion set",
               "A set runs several operations at once, each in a slot. Every slot would have a row "
               "here. Lesson 10 shows one.");
    return;
  }
  ruler.draw_tools(ui, shown, tools);
  legend(ui, tools,
         {{icon::swatch, tone::waiting, "active"},
          {icon::swatch, tone::shield, "hidden child"},
          {icon::swatch, tone::stop, "cancelling"},
          {icon::swatch, tone::ready, "ended, not collected"},
          {icon::swatch, tone::failure, "failed, not collected"}});

  constexpr float label_width = 80;
  rect lanes = box;
  lanes.cut_left(label_width);
  lanes.cut_right(scroller::bar_width);
  ruler.begin(ui, shown, lanes);
  box.cut_top(axis::ruler_height);
  const float height = std::clamp(std::floor(box.h / static_cast<float>(rows_.size())), 23.F, 32.F);
  box.h = std::floor(box.h / height) * height;
  follow(shown, height);
  scroll_.rows(ui, box, rows_.size(), height, [&](std::size_t index, rect lane) {
    const row& drawn = rows_[index];
    if (!drawn.slot) {
      draw_heading(ui, shown, *drawn.set, lane);
      return;
    }
    ui.text(lane.cut_left(label_width).inset(8, 0).moved(10, 0),
            fmt::format("slot {}", *drawn.slot), face::small, ui.colours.text);
    draw_slot(ui, shown, ruler.scale(), *drawn.set, *drawn.slot, lane);
  });
  ruler.end(ui, shown);
}

}  // namespace orrery::visualizer
