#include "panels/timeline.hpp"

#include <cmath>
#include <utility>

#include "panels/findings.hpp"
#include "replay/names.hpp"

namespace orrery::visualizer {
namespace {

using row_kind = replay::outline_row::kind;

constexpr float bar_height = 16;
constexpr float marks_height = 20;

// Calls draw(thing) for those in view, and skips any that would crowd the one before.
template <class Things, class StepOf, class Draw>
void each_spaced(const step_scale& scale, const Things& things, StepOf step_of, Draw draw) {
  const auto first_from = [&](auto from, float x) {
    return std::partition_point(from, things.end(),
                                [&](const auto& thing) { return scale.x_of(step_of(thing)) < x; });
  };
  for (auto next = first_from(things.begin(), scale.area.x - 8); next != things.end();) {
    const float x = scale.x_of(step_of(*next));
    if (x > scale.area.right() + 8) break;
    draw(*next);
    next = first_from(next + 1, x + 8);
  }
}

void draw_marks(canvas& ui, const step_scale& scale, const std::vector<replay::text_entry>& marks,
                rect lane) {
  const clipped inside(ui, lane);
  const auto draw = [&](const replay::text_entry& mark) {
    const float left = scale.x_of(mark.step) + 12;
    const float right = &mark == &marks.back() ? lane.right() : scale.x_of((&mark + 1)->step) - 6;
    const rect room = rect{left, lane.y, right - left, lane.h}.common(lane);
    draw_mark(ui, scale, mark.step, lane.centre().y, icon::flag, tone::accent, mark.text);
    if (room.w > 40)
      ui.text(room, replay::printable(mark.text), face::small, ui.colours[tone::accent].ink);
  };
  each_spaced(scale, marks, [](const auto& mark) { return mark.step; }, draw);
}

void draw_thread(canvas& ui, const session& shown, const step_scale& scale,
                 const replay::thread_life& thread, rect lane) {
  const auto draw = [&](const replay::work_span& span, float left, float right, bool merged) {
    if (!merged) right = std::max(left + 2, scale.x_of(span.end));
    const rect bar{left, lane.y, right - left, lane.h};
    const bool named = bar.w > 30 || ui.hovered(bar);
    draw_bar(ui, bar, tone::running, false, named ? shown.title_of(span.task) : "",
             number_of(span.task));
  };
  each_visible(scale, thread.spans, never, draw);
}

// A bracket from the scope's opening to its end.
void draw_scope(canvas& ui, const step_scale& scale, const replay::object_life& scope, rect lane) {
  const float y = lane.centre().y;
  const float opened = scale.x_of(scope.opened);
  const float ended = scale.x_of(scope.ended);
  const colour calm = ui.colours[tone::neutral].solid;
  ui.fill({opened, y - 1, ended - opened, 2}, calm);
  ui.fill({opened, y - 1, 2, 7}, calm);
  if (scope.ended != never) ui.fill({ended - 2, y - 1, 2, 7}, calm);
  if (scope.stopping == never) return;
  const float stopping = scale.x_of(scope.stopping);
  draw_bar(ui, {stopping, lane.y, ended - stopping, lane.h}, tone::stop, true, "stopping");
  draw_mark(ui, scale, scope.stopping, y, icon::stop, tone::stop, "asked to stop");
}

void draw_task(canvas& ui, const session& shown, const step_scale& scale,
               const replay::task_life& life, rect lane) {
  draw_task_spans(ui, shown, scale, life, lane, false);
  const float y = lane.centre().y;
  if (life.told_to_stop != never) {
    const float told = scale.x_of(life.told_to_stop);
    ui.fill({told, lane.bottom(), scale.x_of(life.ended) - told, 2}, ui.colours[tone::stop].solid);
  }
  draw_mark(ui, scale, life.told_to_stop, y, icon::stop, tone::stop, "told to stop");
  draw_mark(ui, scale, life.detached, y, icon::flag, tone::shield, "lost a when_any, and runs on");
  draw_mark(ui, scale, life.outlived_lender, y, icon::exception, tone::failure,
            "the frame that it borrows from ends");
  if (life.ended == never) return;
  const task_state end = life.spans.back().state;
  const float after = std::max(scale.x_of(life.ended), scale.x_of(life.spans.back().begin)) + 8;
  const rect room{after, lane.y, ui.clip().right() - after, lane.h};
  if (after > ui.clip().x && ui.width(words_for(end), face::small) <= room.w) {
    ui.text(room, words_for(end), face::small, ui.colours[tone_of(end)].ink);
  }
}

// True in the last run of a task that fails: whom it wakes then, it wakes with its exception.
bool is_failing(const replay::task_life* life, step_number step) {
  return life != nullptr && life->spans.size() > 1 &&
         life->spans.back().state == task_state::failed &&
         step >= life->spans[life->spans.size() - 2].begin;
}

void draw_wake(canvas& ui, point from, point to, colour paint) {
  const float down = to.y > from.y ? 1.F : -1.F;
  from.y += down * (bar_height / 2 + 1);
  to.y -= down * bar_height / 2;
  const float bend = std::min(std::abs(to.y - from.y) * 0.6F, 24.F) * down;
  ui.disc(from, 2, paint);
  ui.curve(from, {from.x, from.y + bend}, {to.x, to.y - bend}, {to.x, to.y - 3 * down}, paint,
           1.2F);
  ui.arrow_head(to, {to.x, to.y - down}, paint, 5.5F);
}

}  // namespace

void timeline_tab::list_rows(const session& shown) {
  const replay::history& past = shown.past();
  std::vector<const replay::task_life*> tops;
  for (const auto& [id, life] : past.tasks) {
    if (past.find(life.parent) == nullptr) tops.push_back(&life);
  }
  replay::outline_options options;
  options.unfolded = unfolded_;
  rows_ = replay::outline_of(past, tops, std::move(options));
  thread_lanes_ = past.threads.size() > 1 ? past.threads.size() : 0;
  head_counts_.clear();
  row_of_task_.clear();
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    for (const replay::task_life* life : rows_[index].tasks) row_of_task_[life->id] = index;
  }
  exceptions_.clear();
  for (const replay::text_entry& each : past.exceptions) exceptions_[each.task].push_back(&each);
  listed_ = true;
}

void timeline_tab::toggle_crowd(const session& shown) {
  toggle_crowd_of(shown.selected().task, rows_, unfolded_);
  listed_ = false;
}

float timeline_tab::height_needed(const session& shown) {
  if (!listed_) list_rows(shown);
  return axis::ruler_height + (shown.past().marks.empty() ? 0 : marks_height) +
         (shown.findings().empty() ? 0 : marks_height) + times(thread_lanes_ + rows_.size(), 28);
}

void timeline_tab::follow(const session& shown) {
  const replay::task* actor = shown.now().acting_task();
  task_id wanted = shown.selected().task;
  if (wanted == task_id::none && actor != nullptr) wanted = actor->id;
  const auto row = row_of_task_.find(wanted);
  if (std::exchange(followed_, wanted) != wanted && row != row_of_task_.end()) {
    scroll_.reveal_row(thread_lanes_ + row->second, row_height_);
  }
}

void timeline_tab::draw_row(canvas& ui, session& shown, const step_scale& scale, std::size_t index,
                            rect label, rect lane) {
  const replay::outline_row& row = rows_[index];
  selection its;
  if (row.is == row_kind::scope) its.object = row.scope->id;
  if (row.is == row_kind::task) its.task = row.tasks.front()->id;
  const auto selected_row = row_of_task_.find(shown.selected().task);
  if ((selected_row != row_of_task_.end() && selected_row->second == index) ||
      (its.object != object_id::none && its == shown.selected())) {
    ui.fill({label.x, label.y, lane.right() - label.x, label.h},
            faded(ui.colours[tone::accent].solid, 0.14F), 4);
  }
  const bool lane_clicked = ui.clicked(lane);
  if (lane_clicked) shown.go_to(scale.step_at(ui.pointer().at.x));
  if (row.is != row_kind::crowd && (lane_clicked || ui.clicked(label))) {
    row.is == row_kind::scope ? shown.select(its.object) : shown.select(its.task);
  }
  if (draw_row_label(ui, row, label, unfolded_)) listed_ = false;
  if (row.is == row_kind::task)
    draw_role(ui, shown, *row.tasks.front(), row.tasks.front()->scope, label);

  const clipped inside(ui, lane);
  if (row.is == row_kind::scope) {
    draw_scope(ui, scale, *row.scope, lane.middle(bar_height));
  } else if (row.is == row_kind::crowd) {
    const auto [counts, is_new] = head_counts_.try_emplace(index);
    if (is_new) counts->second = replay::head_counts_of(row.tasks);
    draw_head_counts(ui, scale, counts->second, row.tasks.size(), lane.inset(0, 2));
  } else {
    draw_task(ui, shown, scale, *row.tasks.front(), lane.middle(bar_height));
    const auto thrown = exceptions_.find(its.task);
    if (thrown == exceptions_.end()) return;
    each_spaced(
        scale, thrown->second, [](const auto* entry) { return entry->step; },
        [&](const auto* entry) {
          draw_mark(ui, scale, entry->step, lane.centre().y, icon::exception, tone::failure,
                    entry->text);
        });
  }
}

std::vector<step_number> timeline_tab::draw_wakes(canvas& ui, const session& shown,
                                                  const step_scale& scale, std::size_t index,
                                                  rect view) const {
  constexpr float least_apart = 14;
  const replay::task_life& life = *rows_[index].tasks.front();
  const auto middle_of = [&](std::size_t lane) {
    const float y = scroll_.row_top(view, lane, row_height_) + row_height_ / 2;
    return std::clamp(y, view.y - 40, view.bottom() + 40);
  };
  const float y = middle_of(thread_lanes_ + index);
  float last_x = -least_apart;
  std::vector<step_number> alarms;
  const auto draw = [&](const replay::task_span& span, float left, float, bool merged) {
    const replay::cause& cause = span.woken_by;
    if (span.state != task_state::ready || cause.step == 0 || cause.task == life.id) return;
    if ((merged && scale.time_share == 0) || left < last_x + least_apart) return;
    last_x = left;
    const bool chosen = life.id == shown.selected().task || span.begin == shown.step();
    colour paint = chosen ? ui.colours[tone::accent].solid : faded(ui.colours.text, 0.45F);
    if (is_failing(shown.past().find(cause.task), cause.step))
      paint = ui.colours[tone::failure].solid;
    const replay::task_span* before = &span == life.spans.data() ? nullptr : &span - 1;
    const auto waker = row_of_task_.find(cause.task);
    if (waker != row_of_task_.end()) {
      draw_wake(ui, {scale.x_of(cause.step), middle_of(thread_lanes_ + waker->second)}, {left, y},
                paint);
    } else if (before != nullptr &&
               shown.run().label(before->waiting_for) == trace::labels::timer) {
      if (span.begin < life.told_to_stop) alarms.push_back(span.begin);
    } else if (cause.thread < thread_lanes_) {
      draw_wake(ui, {scale.x_of(cause.step), middle_of(cause.thread)}, {left, y}, paint);
    }
  };
  each_visible(scale, life.spans, life.ended, draw);
  return alarms;
}

void timeline_tab::draw(canvas& ui, session& shown, axis& ruler, rect tools, rect box) {
  if (!listed_) list_rows(shown);
  if (rows_.empty()) {
    empty_note(ui, box, "No task was started", "A task runs once it is awaited, spawned or run.");
    return;
  }
  ruler.draw_tools(ui, shown, tools);
  legend(ui, tools,
         {{icon::swatch, tone::ready, "ready"},
          {icon::swatch, tone::running, "running"},
          {icon::swatch, tone::waiting, "waiting"},
          {icon::wake, tone::neutral, "wakes"},
          {icon::clock, tone::waiting, "timer fires"},
          {icon::stop, tone::stop, "told to stop"},
          {icon::exception, tone::failure, "exception"},
          {icon::shield, tone::shield, "shielded"}});

  rect lanes = box;
  const float label_width = lanes.cut_left(std::clamp(box.w * 0.2F, 170.F, 300.F)).w;
  lanes.cut_right(scroller::bar_width);
  ruler.begin(ui, shown, lanes);
  const step_scale& scale = ruler.scale();
  rect view = box;
  view.cut_top(axis::ruler_height);
  if (!shown.past().marks.empty()) {
    rect lane = view.cut_top(marks_height);
    ui.text(lane.cut_left(label_width).inset(8, 0), "marks", face::small, ui.colours.muted);
    draw_marks(ui, scale, shown.past().marks, lane);
  }
  if (!shown.findings().empty()) {
    rect lane = view.cut_top(marks_height);
    ui.text(lane.cut_left(label_width).inset(8, 0), "findings", face::small, ui.colours.muted);
    draw_finding_marks(ui, shown, scale, lane);
  }
  const std::size_t count = thread_lanes_ + rows_.size();
  row_height_ = std::clamp(std::floor(view.h / static_cast<float>(count)), 21.F, 32.F);
  view.h = std::floor(view.h / row_height_) * row_height_;
  follow(shown);
  // The arrows go first, so that they pass behind the bars and leave their labels whole.
  struct visible_row {
    std::size_t index;
    rect lane;
    std::vector<step_number> alarms;
  };
  std::vector<visible_row> visible;
  scroll_.rows(ui, view, count, row_height_, [&](std::size_t index, rect lane) {
    visible_row& row = visible.emplace_back(visible_row{index, lane, {}});
    if (index < thread_lanes_ || rows_[index - thread_lanes_].is != row_kind::task) return;
    const clipped inside(ui, lanes);
    row.alarms = draw_wakes(ui, shown, scale, index - thread_lanes_, view);
  });
  for (auto& [index, lane, alarms] : visible) {
    const clipped in_view(ui, view);
    const rect label = lane.cut_left(label_width);
    if (index >= thread_lanes_) {
      draw_row(ui, shown, scale, index - thread_lanes_, label, lane);
      const clipped inside(ui, lane);
      for (const step_number alarm : alarms) {
        draw_mark(ui, scale, alarm, lane.centre().y, icon::clock, tone::waiting,
                  "woken by its timer");
      }
      continue;
    }
    const replay::thread_life& thread = shown.past().threads[index];
    ui.fill({label.x, label.y, lane.right() - label.x, label.h}, faded(ui.colours.muted, 0.08F));
    ui.text(label.inset(8, 0), thread.name, face::small, ui.colours.text);
    const clipped inside(ui, lane);
    draw_thread(ui, shown, scale, thread, lane.middle(bar_height));
  }
  {
    const clipped inside(ui, lanes.common(view));
    for (const step_number gap : shown.past().gaps) {
      const rect band{scale.x_of(gap) - 4, view.y, 8, view.h};
      ui.hatch(band, ui.colours[tone::failure].solid);
      if (ui.hovered(band)) ui.tooltip("Events were lost here.");
    }
  }
  ruler.end(ui, shown);
}

}  // namespace orrery::visualizer
