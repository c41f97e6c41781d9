#include "panels/live_bar.hpp"

#include <fmt/format.h>

#include <array>
#include <stdexcept>
#include <utility>

#include "replay/names.hpp"

namespace orrery::visualizer {
namespace {

struct kind_of_breakpoint {
  bool breakpoints::* is_set;
  verb order;
  std::string_view label;
  std::string_view hint;
};

constexpr std::array<kind_of_breakpoint, 3> kinds_of_breakpoint{{
    {&breakpoints::at_full_set, verb::break_at_full_set, "full set",
     "Pause when a set's last slot is taken (F)"},
    {&breakpoints::at_exception, verb::break_at_exception, "exception",
     "Pause when an exception leaves a task function (X)"},
    {&breakpoints::at_cancellation, verb::break_at_cancellation, "cancellation",
     "Pause when anything is asked to stop (C)"},
}};

std::string_view notice_of(trace::break_cause cause) {
  switch (cause) {
    case trace::break_cause::line: return "stopped at the line";
    case trace::break_cause::task: return "stopped at the task's turn";
    case trace::break_cause::cancellation: return "stopped at a cancellation";
    case trace::break_cause::exception: return "stopped at an exception";
    default: return "stopped at a full set";
  }
}

std::string_view word_for(const live_status& status) {
  if (status.has_ended) return "ended";
  return status.is_paused ? "paused" : "live";
}

bool switch_button(canvas& ui, rect& row, std::string_view label, std::string_view hint,
                   bool is_on) {
  const rect box = chip_right(ui, row, label, is_on ? tone::failure : tone::neutral,
                              is_on ? icon::stop : icon::none);
  if (ui.hovered(box)) ui.tooltip(std::string(hint));
  return ui.clicked(box);
}

}  // namespace

live_bar::live_bar(std::unique_ptr<live_process> process, live_edition first)
    : process_(std::move(process)),
      trace_(std::move(first.trace)),
      numbering_(first.numbering),
      status_(first.status),
      edition_status_(first.status) {}

bool live_bar::wants_editions(const session& shown) const {
  return is_stepping_ || shown.is_at_end();
}

// While it follows, the bar tells of a pause or the end only together with the steps that led
// there.
live_status live_bar::status_to_show(const session& shown) const {
  live_status now = process_->status();
  if (!wants_editions(shown)) return now;
  now.is_paused = now.is_paused && edition_status_.is_paused;
  now.has_ended = now.has_ended && edition_status_.has_ended;
  return now;
}

bool live_bar::has_news(const session& shown) const {
  return status_to_show(shown) != status_ || (wants_editions(shown) && process_->has_edition());
}

bool live_bar::update(session& shown, bool may_replace) {
  const bool replaces = may_replace && wants_editions(shown) && process_->has_edition();
  if (replaces) take_edition(shown);
  const bool had_control = std::exchange(status_, status_to_show(shown)).is_in_control;
  is_pausing_ = is_pausing_ && !status_.is_paused;
  shown.can_break = process_->takes_orders() && !status_.has_ended;
  // The process forgets the breakpoints of a viewer that was silent for too long.
  if (shown.can_break && (shown.breaks != sent_ || (had_control && !status_.is_in_control)))
    send(shown.breaks);
  return replaces;
}

void live_bar::take_edition(session& shown) {
  live_edition next = process_->take_edition();
  trace_ = std::move(next.trace);
  if (std::exchange(numbering_, next.numbering) != next.numbering) {
    ran_from_ = 0;
    is_stepping_ = false;
  }
  process_->dispose_of(shown.replace(std::move(next.read)));
  edition_status_ = next.status;
  choose_step(shown, next.status);
}

// The process stops only at the end of a turn, which may be some steps after the one that matters.
void live_bar::choose_step(session& shown, const live_status& then) {
  const bool has_stopped = then.is_paused || then.has_ended;
  const auto& hits = shown.run().info().breakpoints;
  if (is_stepping_) {
    shown.go_to(has_stopped ? shown.run().next_notable(ran_from_) : ran_from_);
  } else if (then.is_paused && expects_breakpoint_ && !hits.empty() &&
             hits.back().step > ran_from_) {
    shown.go_to(hits.back().step);
    notice_ = notice_of(hits.back().cause);
  }
  if (!has_stopped) return;
  is_stepping_ = expects_breakpoint_ = false;
}

void live_bar::send(const breakpoints& wanted) {
  sent_ = wanted;
  expects_breakpoint_ = expects_breakpoint_ || !status_.is_paused;
  process_->order(verb::clear_breakpoints, 0, {});
  for (const auto& [file, line] : wanted.lines) process_->order(verb::break_at_line, line, file);
  for (const task_id task : wanted.tasks)
    process_->order(verb::break_at_task, static_cast<std::uint64_t>(task), {});
  for (const kind_of_breakpoint& kind : kinds_of_breakpoint) {
    if (wanted.*kind.is_set) process_->order(kind.order, 0, {});
  }
}

bool live_bar::may_give_orders() {
  notice_ = process_->takes_orders() ? "" : "only watching: attach with --control for that";
  return process_->takes_orders() && !status_.has_ended;
}

void live_bar::let_run(session& shown, verb how, task_id until) {
  if (shown.breaks != sent_) send(shown.breaks);
  shown.go_to(never);
  ran_from_ = shown.run().last_step();
  is_stepping_ = false;
  expects_breakpoint_ = how != verb::pause;
  edition_status_.is_paused = false;
  status_.is_paused = false;
  is_pausing_ = how == verb::pause;
  process_->order(how, static_cast<std::uint64_t>(until), {});
}

void live_bar::pause_or_resume(session& shown) {
  if (may_give_orders())
    let_run(shown, is_pausing_ || status_.is_paused ? verb::resume : verb::pause);
}

void live_bar::take_turn(session& shown) {
  if (may_give_orders()) let_run(shown, verb::step);
}

void live_bar::run_to_selected(session& shown) {
  if (!may_give_orders()) return;
  if (shown.selected().task == task_id::none) {
    notice_ = "select a task first";
  } else {
    let_run(shown, verb::run_to_task, shown.selected().task);
  }
}

void live_bar::toggle_task_breakpoint(session& shown) {
  if (!may_give_orders()) return;
  const task_id task = shown.selected().task;
  if (task == task_id::none) {
    notice_ = "select a task first";
  } else if (shown.breaks.tasks.erase(task) == 0) {
    shown.breaks.tasks.insert(task);
  }
}

void live_bar::toggle_line_breakpoint(session& shown) {
  if (!may_give_orders()) return;
  const replay::task* chosen = shown.now().find(shown.selected().task);
  const site_id place = chosen != nullptr ? chosen->site : shown.here().site();
  if (const replay::site* site = shown.run().find(place)) {
    const bool is_set = shown.breaks.toggle(site->file, site->line);
    notice_ = fmt::format("{} at {}", is_set ? "will stop" : "no longer stops",
                          replay::place_of(shown.run(), place));
  }
}

void live_bar::toggle_breakpoint(session& shown, bool breakpoints::* kind) {
  if (may_give_orders()) shown.breaks.*kind = !(shown.breaks.*kind);
}

bool live_bar::step_past_the_end(session& shown) {
  if (is_stepping_) return true;
  if (!shown.is_at_end() || !status_.is_paused || !process_->takes_orders()) return false;
  take_turn(shown);
  is_stepping_ = true;
  return true;
}

void live_bar::save() {
  try {
    notice_ = "saved as " + process_->save(trace_);
  } catch (const std::runtime_error& error) {
    notice_ = replay::printable(error.what());
  }
}

std::string live_bar::summary() const {
  return fmt::format("{}{}{}", word_for(status_), notice_.empty() ? "" : " · ", notice_);
}

void live_bar::draw_orders(canvas& ui, session& shown, rect& row) {
  for (const kind_of_breakpoint& kind : kinds_of_breakpoint) {
    if (switch_button(ui, row, kind.label, kind.hint, shown.breaks.*kind.is_set))
      toggle_breakpoint(shown, kind.is_set);
  }
  if (switch_button(ui, row, "task", "Pause at each turn of the selected task (b)",
                    shown.breaks.tasks.contains(shown.selected().task))) {
    toggle_task_breakpoint(shown);
  }
  ui.text_right(row, "break on", face::small, ui.colours.muted, 14);
  if (text_button(ui, row, "run to task", "Run until the selected task's next turn (u)"))
    run_to_selected(shown);
  if (text_button(ui, row, "one turn", "Run until something happens (s)")) take_turn(shown);
  if (text_button(ui, row, is_pausing_ || status_.is_paused ? "resume" : "pause",
                  "The process, and its clock (r)"))
    pause_or_resume(shown);
  const std::size_t count = shown.breaks.lines.size() + shown.breaks.tasks.size();
  if (count > 0 &&
      switch_button(ui, row, fmt::format("clear {}", replay::count_of(count, "breakpoint")),
                    "Remove the breakpoints at lines and tasks", false)) {
    shown.breaks.lines.clear();
    shown.breaks.tasks.clear();
  }
}

void live_bar::draw(canvas& ui, session& shown, rect row) {
  row = panel(ui, row).inset(8, 0);
  const tone running = status_.is_paused ? tone::ready : tone::running;
  chip_left(ui, row, word_for(status_), status_.has_ended ? tone::neutral : running);
  row.cut_left(3);
  if (text_button(ui, row, "save",
                  "Write what is on show as a trace, in the current folder (Ctrl+S)"))
    save();
  row.cut_right(8);
  if (shown.can_break) draw_orders(ui, shown, row);
  if (!process_->takes_orders())
    ui.text_right(row, "only watching", face::small, ui.colours.muted, 12);
  // It comes and goes, so it stands where it moves no other button.
  if (!shown.is_at_end() && text_button(ui, row, status_.has_ended ? "to the end" : "back to live",
                                        "Follow the newest step again (End)")) {
    shown.go_to(never);
  }
  ui.text_left(row, shown.name(), face::strong, ui.colours.text, 12);
  const bool is_late = notice_.empty() && shown.run().info().begins_late;
  ui.text(row, is_late ? "what came before step 1 is unknown" : notice_, face::body,
          is_late ? ui.colours.muted : ui.colours[tone::accent].ink);
}

}  // namespace orrery::visualizer
