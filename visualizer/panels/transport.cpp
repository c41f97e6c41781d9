#include "panels/transport.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "replay/names.hpp"
#include "replay/outline.hpp"
#include "ui/widgets.hpp"

namespace orrery::visualizer {
namespace {

void draw_buttons(canvas& ui, session& shown, rect& row,
                  const std::function<void(bool)>& step_forward) {
  const bool every_event = ui.pointer().shift;
  const auto button = [&](icon which, std::string_view hint) {
    return icon_button(ui, row.cut_left(32).middle(30), which, hint);
  };
  if (button(icon::first, "To the start (Home)")) shown.go_to(0);
  if (button(icon::back, "Step back (←)")) shown.step_back(every_event);

  const rect play = row.cut_left(40).middle(32);
  ui.disc(play.centre(), 16, ui.colours[tone::accent].solid);
  draw_icon(ui, shown.playing() ? icon::pause : icon::play, play.centre(), ui.colours.on_solid);
  if (ui.hovered(play)) ui.tooltip("Play or pause (Space)");
  if (ui.clicked(play)) shown.toggle_play();

  if (button(icon::forward, "Step (→)")) step_forward(every_event);
  if (button(icon::last, "To the end (End)")) shown.go_to(never);
  rect speed = row.cut_left(56);
  if (text_button(ui, speed, fmt::format("{}×", shown.speed()), "Steps a second (, and .)")) {
    shown.cycle_speed();
  }
}

// Marks the first of these things at each place along the bar, and skips its neighbours.
template <class Things, class StepOf>
void draw_notches(canvas& ui, rect bar, double steps_a_unit, const Things& things, StepOf step_of,
                  tone shade) {
  for (auto next = things.begin(); next != things.end();) {
    const double step = step_of(*next);
    const float x = bar.x + static_cast<float>(step / steps_a_unit);
    ui.fill({x - 1, bar.y - 8, 2, 5}, ui.colours[shade].solid);
    next = std::partition_point(next + 1, things.end(), [&](const auto& thing) {
      return step_of(thing) < step + 3 * steps_a_unit;
    });
  }
}

void draw_scrubber(canvas& ui, session& shown, rect box) {
  const rect bar = box.inset(8, 0).middle(5);
  if (bar.empty()) return;
  const double steps_a_unit = std::max(1U, shown.run().last_step()) / static_cast<double>(bar.w);
  const float knob = bar.x + static_cast<float>(shown.step() / steps_a_unit);
  ui.fill(bar, ui.colours.border, 3);
  ui.fill({bar.x, bar.y, knob - bar.x, bar.h}, ui.colours[tone::accent].solid, 3);
  const replay::history& past = shown.past();
  const auto step_of_entry = [](const replay::text_entry& entry) { return entry.step; };
  draw_notches(
      ui, bar, steps_a_unit, past.drains, [](const auto& drain) { return drain.asked.step; },
      tone::stop);
  draw_notches(ui, bar, steps_a_unit, past.exceptions, step_of_entry, tone::failure);
  draw_notches(ui, bar, steps_a_unit, past.marks, step_of_entry, tone::accent);
  for (const auto& [step, noted] : shown.run().lecture().notes) {
    const float x = bar.x + static_cast<float>(step / steps_a_unit);
    ui.fill({x - 1.5F, bar.bottom() + 4, 3, noted.chapter.empty() ? 3.F : 8.F},
            ui.colours[tone::shield].solid, 1);
  }
  ui.disc({knob, bar.centre().y}, 7.5F, ui.colours[tone::accent].solid);
  ui.disc({knob, bar.centre().y}, 3, ui.colours.panel);

  if (ui.hovered(box))
    ui.tooltip("Drag to any step. Notches: cancellations, exceptions, marks. Below: notes.");
  if (ui.held(box)) {
    const float along = std::clamp(ui.pointer().at.x - bar.x, 0.F, bar.w);
    shown.go_to(static_cast<step_number>(std::lround(along * steps_a_unit)));
    ui.animate();
  }
}

// As wide as any number of as many digits, so that the bar stays still while the steps go by.
float room_for(canvas& ui, std::string longest, face style) {
  std::replace_if(
      longest.begin(), longest.end(), [](char each) { return each >= '0' && each <= '9'; }, '4');
  return ui.width(longest, style) + 2;
}

}  // namespace

void draw_transport(canvas& ui, session& shown, rect row,
                    const std::function<void(bool)>& step_forward) {
  draw_buttons(ui, shown, row, step_forward);
  row.cut_left(8);
  const step_number last = shown.run().last_step();
  const std::string total = replay::with_commas(last);
  rect counter =
      row.cut_left(room_for(ui, fmt::format("step {0} of {0}", total), face::strong) + 12);
  ui.text_left(counter, "step " + replay::with_commas(shown.step()), face::strong, ui.colours.text,
               5);
  ui.text_left(counter, "of " + total, face::body, ui.colours.muted);

  const std::string longest = replay::format_time(shown.run().time_at(last));
  ui.text(row.cut_left(room_for(ui, longest, face::strong)), replay::format_time(shown.now().time),
          face::strong, ui.colours.text, align::right);
  row.cut_left(5);
  ui.text_left(row, shown.run().info().simulated ? "simulated" : "real time", face::body,
               ui.colours.muted, 12);
  draw_scrubber(ui, shown, row);
}

void draw_story_line(canvas& ui, const session& shown, rect box) {
  ui.fill(box, ui.colours[tone::accent].wash, 8);
  rect inside = box.inset(14, 0);
  if (shown.now().in_doubt()) chip_right(ui, inside, "events were lost here", tone::failure);
  std::string_view sentence = shown.here().sentence();
  if (shown.step() == 0) {
    const replay::trace_info& info = shown.run().info();
    sentence = info.begins_late || !info.stuck.empty()
                   ? "The program was running already. What it did before is unknown."
                   : "Nothing has happened yet. Press → to take a step, or Space to play.";
  }
  if (ui.width(sentence, face::sentence) <= inside.w) {
    ui.text(inside, sentence, face::sentence, ui.colours.text);
    return;
  }
  const std::size_t lines = ui.wrap(sentence, face::body, inside.w, 2).size();
  ui.paragraph(inside.middle(times(lines, canvas::line_height(face::body))), sentence, face::body,
               ui.colours.text, 2);
}

}  // namespace orrery::visualizer
