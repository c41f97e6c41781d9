#include "panels/lanes.hpp"

#include <fmt/format.h>

#include "replay/names.hpp"

namespace orrery::visualizer {
namespace {

void toggle(const replay::outline_row& crowd, std::set<task_id>& unfolded) {
  if (unfolded.erase(crowd.tasks.front()->id) == 0) unfolded.insert(crowd.tasks.front()->id);
}

}  // namespace

double step_scale::fraction_of(step_number step) const {
  if (last <= first) return step > first ? 1 : 0;
  step = std::clamp(step, first, last);
  const double by_steps = static_cast<double>(step - first) / (last - first);
  if (time_share == 0) return by_steps;
  const replay::run_time start = run->time_at(first);
  const auto length = static_cast<double>((run->time_at(last) - start).count());
  if (length <= 0) return by_steps;
  const double by_time = static_cast<double>((run->time_at(step) - start).count()) / length;
  return by_steps + (by_time - by_steps) * time_share;
}

float step_scale::x_of(step_number step) const {
  constexpr double overshoot = 50;
  const double along = (fraction_of(step) - from) / (to - from) * area.w;
  return area.x + static_cast<float>(std::clamp(along, -overshoot, area.w + overshoot));
}

step_number step_scale::step_at(float x) const {
  step_number low = first;
  step_number high = last;
  while (low + 1 < high) {
    const step_number middle = low + (high - low) / 2;
    (x_of(middle) <= x ? low : high) = middle;
  }
  return x - x_of(low) < x_of(high) - x ? low : high;
}

void draw_bar(canvas& ui, rect bar, tone shade, bool pale, std::string_view label,
              std::string_view short_label, float mark_x) {
  const shades& paint = ui.colours[shade];
  const float radius = bar.w > 8 ? 3 : 0;
  if (bar.w > 4) bar.w -= 1;
  ui.fill(bar, pale && bar.w > 4 ? paint.wash : faded(paint.solid, pale ? 0.45F : 1), radius);
  if (pale && bar.w > 4) ui.outline(bar, faded(paint.solid, 0.6F), radius);
  if (ui.hovered(bar)) ui.tooltip(std::string(label));
  rect room = bar.common(ui.clip());
  if (mark_x > room.x && mark_x < room.right()) {
    const rect before = room.cut_left(mark_x - room.x);
    if (before.w > room.w) room = before;
  }
  room = room.inset(8, 0);
  if (room.w < 16) return;
  const colour on_bar = shade == tone::ready ? light_theme().text : ui.colours.on_solid;
  for (const std::string_view each : {label, short_label}) {
    if (each.empty() || ui.width(each, face::small) > room.w) continue;
    ui.text({room.x, bar.y, room.w, bar.h}, each, face::small, pale ? paint.ink : on_bar,
            align::centre);
    return;
  }
}

void draw_playhead(canvas& ui, point top, float bottom) {
  const colour paint = ui.colours[tone::accent].solid;
  ui.line(top, {top.x, bottom}, paint, 1.5F);
  ui.polygon(top, {{-5, -4}, {5, -4}, {0, 3}}, paint);
}

void draw_task_spans(canvas& ui, const session& shown, const step_scale& scale,
                     const replay::task_life& life, rect lane, bool subdued) {
  const float told = life.told_to_stop == never ? -1 : scale.x_of(life.told_to_stop);
  const auto draw = [&](const replay::task_span& span, float left, float right, bool merged) {
    const rect bar{left, lane.y, right - left, lane.h};
    if (span.begin >= life.ended) return;
    if (merged) {
      ui.fill(bar, ui.colours[tone::running].solid);
      return;
    }
    const bool waits = span.state == task_state::waiting;
    const bool unwinds = life.unwound != never && &life.span_at(life.unwound) == &span;
    const std::string words = bar.w > 30 || ui.hovered(bar) ? words_for(shown.run(), span) : "";
    draw_bar(ui, bar, waits && span.shielded ? tone::shield : tone_of(span.state), waits || subdued,
             words, waits ? replay::printable(shown.run().label(span.waiting_for)) : "",
             unwinds ? scale.x_of(life.unwound) : told);
  };
  each_visible(scale, life.spans, life.ended, draw);
}

void draw_head_counts(canvas& ui, const step_scale& scale,
                      const std::vector<replay::head_count>& counts, std::size_t crowd, rect lane) {
  const auto draw = [&](const replay::head_count& count, float left, float right, bool) {
    rect column{left, lane.y, right - left, lane.h};
    if (ui.hovered(column)) {
      ui.tooltip(fmt::format("{} ready, {} running, {} waiting", replay::with_commas(count.ready),
                             count.running, replay::with_commas(count.waiting)));
    }
    const auto stack = [&](std::uint32_t tasks, colour paint) {
      const float height = times(tasks, lane.h) / static_cast<float>(crowd);
      if (tasks > 0) ui.fill(column.cut_bottom(std::max(height, 1.F)), paint);
    };
    stack(count.running, ui.colours[tone::running].solid);
    stack(count.waiting, faded(ui.colours[tone::waiting].solid, 0.45F));
    stack(count.ready, ui.colours[tone::ready].solid);
  };
  each_visible(scale, counts, never, draw);
}

void draw_mark(canvas& ui, const step_scale& scale, step_number step, float y, icon mark,
               tone shade, std::string_view meaning) {
  if (step < scale.first || step > scale.last) return;
  const rect box{scale.x_of(step) - 7, y - 7, 14, 14};
  if (!ui.visible(box)) return;
  draw_icon(ui, mark, box.centre(), ui.colours[shade].solid);
  if (ui.hovered(box)) {
    ui.tooltip(fmt::format("step {}: {}", replay::with_commas(step), replay::printable(meaning)));
  }
}

float indent_of(std::size_t depth) {
  constexpr std::size_t deepest = 8;
  return 8 + times(std::min(depth, deepest), 13);
}

bool draw_row_label(canvas& ui, const replay::outline_row& row, rect& label,
                    std::set<task_id>& unfolded) {
  const bool toggled = row.is == replay::outline_row::kind::crowd && ui.clicked(label);
  if (toggled) toggle(row, unfolded);
  label.cut_left(indent_of(row.depth));
  label.cut_right(6);
  if (row.is == replay::outline_row::kind::crowd) {
    draw_icon(ui, row.unfolded ? icon::unfolded : icon::folded, label.cut_left(12).centre(),
              ui.colours.muted);
    ui.text_left(label, replay::crowd_title(row.tasks.front()->name, row.tasks.size()),
                 face::small_strong, ui.colours.text);
  } else if (row.is == replay::outline_row::kind::scope) {
    ui.text_left(label, row.scope->name, face::small, ui.colours.muted);
  } else {
    const replay::task_life& life = *row.tasks.front();
    if (life.shielded) {
      draw_icon(ui, icon::shield, label.cut_left(15).moved(-2, 0).centre(),
                ui.colours[tone::shield].solid);
    }
    ui.text_left(label, replay::title_of(life), face::small_strong, ui.colours.text);
  }
  return toggled;
}

void draw_role(canvas& ui, const session& shown, const replay::task_life& life,
               object_id known_scope, rect room) {
  std::string role;
  if (life.shielded) {
    role = "behind a shield";
  } else if (life.detached != never) {
    role = "lost a when_any";
  } else if (life.role == replay::task_role::branch) {
    role = fmt::format("in {}", shown.run().label(life.branch_of));
  } else if (life.scope != object_id::none && life.scope != known_scope) {
    role = "in " + shown.title_of(life.scope);
  } else if (life.role == replay::task_role::body) {
    role = "the scope's body";
  }
  if (ui.width(role, face::small) <= room.w) ui.text(room, role, face::small, ui.colours.muted);
}

void toggle_crowd_of(task_id member, const std::vector<replay::outline_row>& rows,
                     std::set<task_id>& unfolded) {
  const auto has_member = [&](const replay::outline_row& row) {
    return row.is == replay::outline_row::kind::crowd &&
           (member == task_id::none ||
            std::any_of(row.tasks.begin(), row.tasks.end(),
                        [&](const replay::task_life* life) { return life->id == member; }));
  };
  const auto crowd = std::find_if(rows.begin(), rows.end(), has_member);
  if (crowd != rows.end()) toggle(*crowd, unfolded);
}

}  // namespace orrery::visualizer
