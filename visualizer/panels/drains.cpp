#include "panels/drains.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "replay/names.hpp"

namespace orrery::visualizer {
namespace {

constexpr float entry_height = 42;

bool is_under_way(const replay::drain& drain, step_number step) {
  return drain.asked.step <= step && step <= drain.ended;
}

// The latest drain that is under way, or else the latest to have begun, or else the first.
std::size_t drain_at(const std::vector<replay::drain>& drains, step_number step) {
  constexpr std::size_t furthest_back = 1000;
  const auto begun = static_cast<std::size_t>(
      std::partition_point(drains.begin(), drains.end(),
                           [&](const replay::drain& each) { return each.asked.step <= step; }) -
      drains.begin());
  for (std::size_t back = 1; back <= std::min(begun, furthest_back); ++back) {
    if (is_under_way(drains[begun - back], step)) return begun - back;
  }
  return std::max<std::size_t>(begun, 1) - 1;
}

// What was cancelled. Whole titles begin alike, and a list has room only for their beginnings.
std::string target_of(const session& shown, const replay::drain& drain) {
  if (drain.object != object_id::none) return shown.title_of(drain.object);
  if (!drain.tasks.empty()) return shown.title_of(drain.tasks.front());
  return drain.operations.empty() ? drain.title : drain.operations.front().name;
}

std::string_view fate_of(const replay::drain& drain) {
  switch (drain.reason) {
    case replay::stop_reason::timeout: return "timed out";
    case replay::stop_reason::lost_race: return "lost a race";
    default: return drain.object == object_id::none ? "cancelled" : "stopped";
  }
}

}  // namespace

void drains_tab::choose(session& shown, std::size_t index) {
  chosen_ = index;
  version_ = 0;
  shown.go_to(shown.past().drains[index].asked.step);
}

void drains_tab::go_to_next(session& shown, bool backwards) {
  const auto& drains = shown.past().drains;
  if (drains.empty()) return;
  follow(shown);
  const step_number asked = drains[index_].asked.step;
  if (backwards) {
    choose(shown, shown.step() > asked || index_ == 0 ? index_ : index_ - 1);
  } else {
    choose(shown, shown.step() < asked ? index_ : std::min(index_ + 1, drains.size() - 1));
  }
}

void drains_tab::toggle_crowd(const session& shown) {
  if (waterfall_) waterfall_->toggle_crowd(shown);
}

float drains_tab::height_needed(const session& shown) {
  constexpr std::size_t most_entries = 4;
  const std::size_t count = shown.past().drains.size();
  if (count > 0) follow(shown);
  return std::max(waterfall_ ? waterfall_->height_needed(shown) : 0,
                  times(std::min(count, most_entries), entry_height) + 8);
}

void drains_tab::follow(const session& shown) {
  if (std::exchange(version_, shown.version()) == shown.version()) return;
  const auto& drains = shown.past().drains;
  if (chosen_ && !is_under_way(drains[*chosen_], shown.step())) chosen_.reset();
  std::size_t wanted = drain_at(drains, shown.step());
  const replay::task_life* life = shown.past().find(shown.selected().task);
  if (life != nullptr && life->drain && !is_under_way(drains[wanted], shown.step())) {
    wanted = *life->drain;
  }
  wanted = chosen_.value_or(wanted);
  if (waterfall_ && wanted == index_) return;
  index_ = wanted;
  waterfall_.emplace(shown, drains[index_]);
  scroll_.reveal_row(index_, entry_height);
}

void drains_tab::draw_list(canvas& ui, session& shown, rect box) {
  ui.fill({box.right(), box.y + 4, 1, box.h - 8}, ui.colours.border);
  const auto& drains = shown.past().drains;
  box = box.inset(0, 4);
  box.h = std::floor(box.h / entry_height) * entry_height;
  scroll_.rows(ui, box, drains.size(), entry_height, [&](std::size_t index, rect row) {
    const replay::drain& drain = drains[index];
    if (list_row(ui, row.inset(0, 1), index == index_)) choose(shown, index);
    row = row.inset(8, 4);
    const replay::run_time asked = shown.run().time_at(drain.asked.step);
    const std::string length =
        drain.ended == never
            ? "not over"
            : "took " + replay::format_duration(shown.run().time_at(drain.ended) - asked);
    if (ui.hovered(row)) ui.tooltip(drain.title);
    rect heading = row.cut_top(row.h / 2);
    ui.text_left(heading, target_of(shown, drain), face::small_strong, ui.colours.text, 6);
    if (ui.width(fate_of(drain), face::small) <= heading.w) {
      ui.text(heading, fate_of(drain), face::small, ui.colours.text);
    }
    ui.text(row, fmt::format("at {}, {}", replay::format_time(asked), length), face::small,
            ui.colours.muted);
  });
}

void drains_tab::draw(canvas& ui, session& shown, rect tools, rect box) {
  const std::size_t count = shown.past().drains.size();
  if (count == 0) {
    empty_note(ui, box, "Nothing is cancelled in this run",
               "A drain is the time from a request to stop until all that it reached has ended. "
               "Lesson 06 shows one.");
    return;
  }
  follow(shown);
  if (count > 1) {
    if (icon_button(ui, tools.cut_right(26).middle(26), icon::forward, "Next drain (])")) {
      go_to_next(shown, false);
    }
    ui.text_right(
        tools, fmt::format("{} of {}", replay::with_commas(index_ + 1), replay::with_commas(count)),
        face::small, ui.colours.text, 0);
    if (icon_button(ui, tools.cut_right(26).middle(26), icon::back, "Previous drain ([)")) {
      go_to_next(shown, true);
    }
    if (box.w > 1100) {
      draw_list(ui, shown, box.cut_left(box.w * 0.16F));
      box.cut_left(6);
    }
  }
  legend(ui, tools,
         {{icon::stop, tone::stop, "told to stop"},
          {icon::gave_way, tone::stop, "its wait gives way"},
          {icon::thrown, tone::stop, "unwinds"},
          {icon::shield, tone::shield, "shielded"},
          {icon::swatch, tone::ready, "ready"},
          {icon::swatch, tone::running, "running"},
          {icon::swatch, tone::waiting, "waiting"}});
  if (waterfall_) waterfall_->draw(ui, shown, box);
}

}  // namespace orrery::visualizer
