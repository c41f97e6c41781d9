#include "panels/waterfall.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "replay/names.hpp"

namespace orrery::visualizer {
namespace {

using row_kind = replay::outline_row::kind;

constexpr float drain_bar_height = 18;
constexpr float lowest_row = 21;
constexpr float result_width = 170;

// Words after the end of a bar, if they fit.
void annotate(canvas& ui, rect lane, float after, std::string_view words, colour ground) {
  lane.cut_left(after + 12 - lane.x);
  const float width = ui.width(words, face::small);
  if (width > lane.w) return;
  ui.fill(lane.cut_left(width + 4).middle(16), ground);  // hides the playhead
  ui.text({after + 12, lane.y, width + 4, lane.h}, words, face::small, ui.colours.muted);
}

// The scheduler does the cancelling for a race, a timeout or a when_all, but on behalf of a task:
// the owner of the operation that begins to be cancelled at that step.
std::string asker_of(const session& shown, const replay::drain& cancellation) {
  const replay::stop_reason reason = cancellation.reason;
  if (reason != replay::stop_reason::timeout && reason != replay::stop_reason::lost_race &&
      (reason != replay::stop_reason::failure || cancellation.object != object_id::none)) {
    return actor_of(shown, cancellation.asked);
  }
  replay::cursor reader(shown.run());
  reader.seek(cancellation.asked.step - 1);
  std::unordered_set<replay::operation_id> earlier;
  for (const auto& [id, operation] : reader.state().operations) {
    if (operation.cancelling == reason) earlier.insert(id);
  }
  reader.seek(cancellation.asked.step);
  for (const auto& [id, operation] : reader.state().operations) {
    if (operation.cancelling == reason && !earlier.contains(id) &&
        operation.owner != task_id::none) {
      return shown.title_of(operation.owner);
    }
  }
  return actor_of(shown, cancellation.asked);
}

// Words in the middle of an arrow, if there is room for both.
void draw_stretch(canvas& ui, rect room, std::string_view words) {
  room = room.inset(3, 0);
  const float arm = (room.w - ui.width(words, face::small)) / 2 - 8;
  if (arm < 12) return;
  const colour paint = faded(ui.colours.muted, 0.6F);
  const float y = room.centre().y;
  ui.text(room, words, face::small, ui.colours.muted, align::centre);
  ui.line({room.x, y}, {room.x + arm, y}, paint);
  ui.line({room.right() - arm, y}, {room.right() - 5, y}, paint);
  ui.arrow_head({room.right(), y + 0.4F}, {room.x, y + 0.4F}, paint);
}

const replay::task_span* wait_at(const replay::task_life& life, step_number step) {
  if (step == never || step <= life.started) return nullptr;
  const replay::task_span& span = life.span_at(step - 1);
  return span.state == task_state::waiting ? &span : nullptr;
}

}  // namespace

waterfall_view::waterfall_view(const session& shown, const replay::drain& cancellation)
    : drain_(&cancellation),
      asker_(asker_of(shown, cancellation)),
      fall_(replay::waterfall_of(shown.run(), cancellation)) {
  scale_.run = &shown.run();
  scale_.first = cancellation.asked.step;
  scale_.last = std::max(scale_.first, std::min(cancellation.ended, shown.run().last_step()));
  scale_.time_share = 0.45;
}

void waterfall_view::list_rows(const session& shown) {
  std::unordered_set<task_id> reached;
  std::vector<const replay::task_life*> tops;
  replay::outline_options options;
  for (const replay::drain_row& row : fall_.rows) {
    reached.insert(row.task->id);
    if (row.depth == 0) tops.push_back(row.task);
    if (row.on_critical_path) critical_.insert(row.task);
  }
  if (fall_.holder != nullptr) options.singled_out = {fall_.holder->id};
  options.unfolded = unfolded_;
  options.only = &reached;
  options.scope_rows = false;
  rows_ = replay::outline_of(shown.past(), tops, std::move(options));
  summaries_.clear();
  listed_ = true;
}

void waterfall_view::toggle_crowd(const session& shown) {
  toggle_crowd_of(shown.selected().task, rows_, unfolded_);
  listed_ = false;
}

float waterfall_view::height_needed(const session& shown) {
  constexpr float heading_and_ruler = 76;
  if (!listed_) list_rows(shown);
  return heading_and_ruler + times(1 + drain_->operations.size() + rows_.size(), lowest_row + 1);
}

const waterfall_view::summary& waterfall_view::summary_of(std::size_t index) {
  const auto [place, is_new] = summaries_.try_emplace(index);
  summary& facts = place->second;
  if (!is_new) return facts;
  for (const replay::task_life* life : rows_[index].tasks) {
    const bool told = life->told_to_stop >= scale_.first && life->told_to_stop <= scale_.last;
    if (told) facts.told = std::min(facts.told, life->told_to_stop);
    facts.began =
        std::min(facts.began, told ? life->told_to_stop : std::max(life->started, scale_.first));
    facts.ended = std::max(facts.ended, life->ended);
    if (life->spans.back().state == task_state::cancelled) ++facts.cancelled;
  }
  if (rows_[index].is == row_kind::crowd) facts.counts = replay::head_counts_of(rows_[index].tasks);
  return facts;
}

std::string waterfall_view::after(step_number step) const {
  const replay::run_time length = scale_.run->time_at(step) - scale_.run->time_at(scale_.first);
  return length == replay::run_time{} ? "at once" : "after " + replay::format_duration(length);
}

float waterfall_view::middle_of(std::size_t line) const {
  const float y = scroll_.row_top(view_, line, row_height_) + row_height_ / 2;
  return std::clamp(y, view_.y - 40, view_.bottom() + 40);
}

void waterfall_view::draw_heading(canvas& ui, rect& box) const {
  rect row = box.cut_top(30).inset(8, 0);
  const std::string place = replay::place_of(*scale_.run, drain_->site);
  const std::string when =
      fmt::format("{}{}at {}", place, place.empty() ? "" : ", ",
                  replay::format_time(scale_.run->time_at(drain_->asked.step)));
  rect title = row;
  title.cut_right(ui.width(when, face::body) + 12);
  row.cut_left(ui.text(title, drain_->title, face::heading, ui.colours.text) + 12);
  ui.text(row.moved(0, 1), when, face::body, ui.colours.muted);
  box.cut_top(ui.paragraph(box.inset(8, 0), fall_.verdict, face::body, ui.colours.text, 2) + 2);
}

// Names the time that went by between this step and the one before, where that is a wide gap.
void waterfall_view::draw_pause(canvas& ui, step_number step, rect room) const {
  room.cut_left(std::max(scale_.x_of(step - 1) - room.x, 6.F));
  draw_stretch(ui, room,
               replay::format_duration(scale_.run->time_at(step) - scale_.run->time_at(step - 1)) +
                   " go by");
}

// A label wherever the clock has moved on and there is room. The end always has one.
void waterfall_view::draw_ruler(canvas& ui, rect ruler) const {
  const replay::recording& run = *scale_.run;
  const auto label_of = [&](step_number step) {
    const replay::run_time length = run.time_at(step) - run.time_at(scale_.first);
    return step == scale_.first ? "the request" : "+" + replay::format_duration(length);
  };
  float free_from = 0;
  const auto tick = [&](step_number step) {
    const float x = scale_.x_of(step);
    if (step > scale_.first) draw_pause(ui, step, {free_from, ruler.y, x - free_from, ruler.h});
    ui.line({x, ruler.y + 5}, {x, view_.bottom()}, faded(ui.colours.border, 0.8F));
    return x + 5 +
           ui.text({x + 5, ruler.y, 100, ruler.h}, label_of(step), face::small, ui.colours.muted);
  };
  const auto moment_of = [&](step_number step) {  // the first step at the same time
    const replay::run_time before = run.time_at(step) - replay::run_time{1};
    return run.time_at(step) == run.time_at(scale_.first) ? scale_.first : run.step_at(before) + 1;
  };
  free_from = tick(scale_.first);
  // Bars are wide here for their steps alone, and would otherwise be read as slow.
  const float instant_ends = scale_.x_of(run.step_at(run.time_at(scale_.first)));
  draw_stretch(ui, {free_from + 6, ruler.y, instant_ends - free_from - 9, ruler.h},
               "no time passes");
  const step_number end = moment_of(scale_.last);
  for (step_number step = scale_.first; step < end;) {
    const step_number with_room = std::max(step + 1, scale_.step_at(free_from + 60));
    step = moment_of(with_room) == with_room ? with_room : run.step_at(run.time_at(with_room)) + 1;
    if (step >= end || scale_.x_of(step) + 80 > scale_.x_of(end)) break;
    if (scale_.x_of(step) > free_from + 8) free_from = tick(step);
  }
  if (scale_.x_of(end) > free_from + 8) tick(end);
}

void waterfall_view::draw_request(canvas& ui, session& shown, rect label, rect lane,
                                  rect result) const {
  if (drain_->asked.task != task_id::none && ui.clicked(label)) shown.select(drain_->asked.task);
  label.cut_left(indent_of(0));
  rect name = label;
  name.cut_right(chip_width(ui, "cancels") + 14);
  label.cut_left(ui.text(name, asker_, face::small_strong, ui.colours.text) + 8);
  const rect chip = chip_left(ui, label, "cancels", tone::stop);
  ui.line({chip.right(), lane.centre().y}, {scale_.area.x, lane.centre().y},
          ui.colours[tone::stop].solid, 1.5F);

  const std::string what = drain_->object == object_id::none
                               ? "the drain"
                               : fmt::format("{} drains", shown.title_of(drain_->object));
  draw_bar(ui, {scale_.area.x, lane.middle(drain_bar_height).y, scale_.area.w, drain_bar_height},
           tone::stop, true, what, "the drain");

  ui.disc({scale_.area.x, lane.centre().y}, 6, ui.colours[tone::stop].solid);
  ui.text(result, drain_->ended == never ? "not over" : "over " + after(drain_->ended),
          face::small_strong, ui.colours.text);
}

void waterfall_view::draw_operation(canvas& ui, const replay::drained_operation& drawn, rect label,
                                    rect lane, rect result) const {
  label.cut_left(indent_of(1));
  ui.text(label, drawn.name, face::small_strong, ui.colours.text);
  const float end = scale_.x_of(drawn.ended);
  std::string_view words = "is asked to give way";
  if (drawn.held_by_kernel) {
    words = drawn.blocked_thread ? "the kernel has it, and the thread is blocked"
                                 : "the kernel has it, so the drain waits";
  }
  draw_bar(ui,
           {scale_.area.x, lane.middle(drain_bar_height).y, end - scale_.area.x, drain_bar_height},
           drawn.held_by_kernel ? tone::accent : tone::waiting, !drawn.held_by_kernel, words,
           drawn.held_by_kernel ? "in the kernel" : "");
  draw_mark(ui, scale_, drawn.ended, lane.centre().y, icon::gave_way, tone::stop, "it ends");
  annotate(ui, lane, end, replay::place_of(*scale_.run, drawn.site), ui.colours.panel);
  const bool gave_way = drawn.result == replay::outcome::cancelled;
  // The simulated clock stands still for the kernel, which does not make it quick.
  const bool is_timeless = drawn.held_by_kernel && scale_.run->info().simulated;
  ui.text(result,
          drawn.ended == never ? "still active"
                               : fmt::format("{} {}", to_string(drawn.result),
                                             is_timeless ? "in the end" : after(drawn.ended)),
          face::small, gave_way ? ui.colours[tone::stop].ink : ui.colours.text);
}

void waterfall_view::draw_task(canvas& ui, const session& shown, const replay::task_life& life,
                               const summary& facts, rect lane) const {
  const float began = scale_.x_of(facts.began);
  const float ended = scale_.x_of(life.ended);
  const rect band{began, lane.middle(drain_bar_height).y, std::max(ended - began, 2.F),
                  drain_bar_height};
  const float y = lane.centre().y;
  if (&life == fall_.holder) {
    const bool shielded = std::any_of(critical_.begin(), critical_.end(),
                                      [](const auto* each) { return each->shielded; });
    const std::string length =
        replay::format_duration(scale_.run->time_at(life.ended) - scale_.run->time_at(facts.began));
    const std::string words =
        shielded
            ? fmt::format("holds the drain up for {}: shielded, so it is not told to stop", length)
            : fmt::format("holds the drain up for {}", length);
    draw_bar(ui, band, shielded ? tone::shield : tone::stop, false, words, "holds the drain up");
  } else {
    const clipped inside(ui, {band.x, lane.y, band.w, lane.h});
    draw_task_spans(ui, shown, scale_, life, band, true);
  }
  draw_mark(ui, scale_, life.gave_way, y, icon::gave_way, tone::stop, "its wait gives way");
  draw_mark(ui, scale_, life.unwound, y, icon::thrown, tone::stop, "`cancelled` is thrown in it");
  draw_mark(ui, scale_, facts.told, y, icon::stop, tone::stop, "told to stop");
  const replay::task_span* wait = wait_at(life, life.gave_way);
  if (wait != nullptr && !critical_.contains(&life)) {
    annotate(ui, lane, ended,
             fmt::format("its {} at {} gave way",
                         replay::printable(scale_.run->label(wait->waiting_for)),
                         replay::place_of(*scale_.run, wait->site)),
             life.id == shown.selected().task ? ui.colours[tone::accent].wash : ui.colours.panel);
  }
}

void waterfall_view::draw_row(canvas& ui, session& shown, std::size_t index, rect label, rect lane,
                              rect result) {
  const replay::outline_row& row = rows_[index];
  const summary& facts = summary_of(index);
  const replay::task_life& life = *row.tasks.front();
  const bool alone = row.is == row_kind::task;
  const bool holder = alone && &life == fall_.holder;
  const rect whole{label.x, label.y, result.right() - label.x, label.h};
  if (alone && life.id == shown.selected().task) {
    ui.fill(whole, ui.colours[tone::accent].wash, 5);
  } else if (holder) {
    ui.fill(whole, ui.colours[life.shielded ? tone::shield : tone::stop].wash, 5);
  }
  if (alone && ui.clicked(label)) shown.select(life.id);
  label.cut_left(indent_of(1) - indent_of(0));
  if (draw_row_label(ui, row, label, unfolded_)) listed_ = false;
  if (alone && life.id == drain_->asked.task) {
    ui.text(label, "asked, and is inside too", face::small, ui.colours.muted);
  } else {
    draw_role(ui, shown, life, drain_->object, label);
  }

  const task_state end = life.spans.back().state;
  std::string outcome(words_for(end));
  if (alone) {
    draw_task(ui, shown, life, facts, lane);
  } else {
    const float began = scale_.x_of(facts.began);
    const clipped inside(ui, {began - 7, lane.y, lane.right() - began, lane.h});
    draw_head_counts(ui, scale_, facts.counts, row.tasks.size(), lane.inset(0, 2));
    draw_mark(ui, scale_, facts.told, lane.centre().y, icon::stop, tone::stop,
              "the first is told to stop");
    outcome = facts.cancelled == row.tasks.size() ? "all cancelled" : "all ended";
  }
  ui.text(result, facts.ended == never ? "had not ended" : outcome + " " + after(facts.ended),
          holder ? face::small_strong : face::small,
          end == task_state::done ? ui.colours.text : ui.colours[tone_of(end)].ink);
}

// From whoever passed the request on. A shield stops it short.
void waterfall_view::draw_arrow(canvas& ui, std::size_t index) {
  const std::size_t first_line = 1 + drain_->operations.size();
  const replay::outline_row& row = rows_[index];
  const summary& facts = summary_of(index);
  const bool shielded = row.tasks.front()->shielded;
  if (facts.told == never && !shielded) return;
  point from{scale_.area.x, middle_of(0) + 6};
  if (row.depth > 0) {
    const summary& above = summary_of(row.parent);
    if (above.told == never) return;
    from = {scale_.x_of(above.told), middle_of(first_line + row.parent) + 6};
  }
  const point to{scale_.x_of(facts.began), middle_of(first_line + index)};
  const colour paint = ui.colours[tone::stop].solid;
  if (facts.told == never) {
    if (to.x > from.x + 8) {
      ui.dashes(from, {from.x, to.y}, paint, 1.5F);
      ui.dashes({from.x, to.y}, to, paint, 1.5F);
    } else {
      ui.dashes(from, {from.x, to.y - drain_bar_height / 2}, paint, 1.5F);
    }
    const point guard{std::max(to.x, from.x), to.y};
    ui.disc(guard, 10, ui.colours.panel);
    ui.ring(guard, 10, ui.colours[tone::shield].solid, 1.2F);
    draw_icon(ui, icon::shield, guard, ui.colours[tone::shield].solid);
    return;
  }
  ui.line(from, {from.x, to.y}, paint, 1.5F);
  if (to.x < from.x + 12) return;
  ui.line({from.x, to.y}, {to.x - 9, to.y}, paint, 1.5F);
  ui.arrow_head({to.x - 5, to.y}, {from.x, to.y}, paint, 7);
}

void waterfall_view::draw(canvas& ui, session& shown, rect box) {
  if (!listed_) list_rows(shown);
  draw_heading(ui, box);
  const float label_width = std::clamp(box.w * 0.22F, 170.F, 320.F);
  rect lanes = box;
  lanes.cut_left(label_width);
  lanes.cut_right(result_width + scroller::bar_width);
  scale_.area = lanes.inset(14, 0);
  const rect ruler = box.cut_top(22);

  const std::size_t first_line = 1 + drain_->operations.size();
  const std::size_t lines = first_line + rows_.size();
  row_height_ = std::clamp(std::floor(box.h / static_cast<float>(lines)), lowest_row, 34.F);
  view_ = box;
  view_.h = std::min(std::floor(box.h / row_height_), static_cast<float>(lines)) * row_height_;
  if (!std::exchange(placed_, true)) {
    for (std::size_t index = 0; index < rows_.size(); ++index) {
      if (rows_[index].tasks.front() != fall_.holder) continue;
      scroll_.reveal(times(first_line + index, row_height_), row_height_);
    }
  }
  draw_ruler(ui, ruler);
  if (shown.step() > scale_.first && shown.step() <= scale_.last) {
    draw_playhead(ui, {scale_.x_of(shown.step()), view_.y}, view_.bottom());
  }

  std::vector<std::size_t> visible;
  scroll_.rows(ui, view_, lines, row_height_, [&](std::size_t line, rect lane) {
    const rect label = lane.cut_left(label_width);
    const rect result = lane.cut_right(result_width);
    if (line == 0) {
      draw_request(ui, shown, label, lane, result);
    } else if (line < first_line) {
      draw_operation(ui, drain_->operations[line - 1], label, lane, result);
    } else {
      draw_row(ui, shown, line - first_line, label, lane, result);
      visible.push_back(line - first_line);
    }
  });
  const clipped inside(ui, lanes.common(view_));
  for (const std::size_t index : visible) draw_arrow(ui, index);

  if (ui.clicked(lanes)) shown.go_to(scale_.step_at(ui.pointer().at.x));
}

}  // namespace orrery::visualizer
