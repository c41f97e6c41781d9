// Follows a live process and gives it orders, and is the bar that says how things stand with it.
//
// The view takes each newer edition of the trace while it is at the last step. Anywhere else it
// keeps the one it has, so the past holds still for as long as anyone looks at it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "live_process.hpp"
#include "ui/widgets.hpp"

namespace orrery::visualizer {

class live_bar {
 public:
  // `first` is the edition that the session was made from.
  live_bar(std::unique_ptr<live_process> process, live_edition first);

  [[nodiscard]] bool has_news(const session& shown) const;

  // Call it between frames. Returns true if the session has a newer recording.
  bool update(session& shown, bool may_replace);

  void draw(canvas& ui, session& shown, rect row);

  // "live", "paused" or "ended", and the latest notice.
  [[nodiscard]] std::string summary() const;

  // Each of these needs control, and says so if there is none.
  void pause_or_resume(session& shown);
  void take_turn(session& shown);
  void run_to_selected(session& shown);
  void toggle_task_breakpoint(session& shown);
  void toggle_line_breakpoint(session& shown);
  void toggle_breakpoint(session& shown, bool breakpoints::* kind);

  // Runs this ready task next, if one is named, and goes on until several are ready.
  void choose(session& shown, task_id next) { let_run(shown, verb::choose, next); }

  [[nodiscard]] const live_status& status() const { return status_; }
  [[nodiscard]] bool takes_orders() const { return process_->takes_orders(); }

  // Has the paused process make the step after the last. False if this is not the place for that.
  bool step_past_the_end(session& shown);

  void save();

 private:
  [[nodiscard]] bool wants_editions(const session& shown) const;
  [[nodiscard]] live_status status_to_show(const session& shown) const;
  void take_edition(session& shown);
  bool may_give_orders();
  void let_run(session& shown, verb how, task_id until = {});
  void send(const breakpoints& wanted);
  void choose_step(session& shown, const live_status& then);
  void draw_orders(canvas& ui, session& shown, rect& row);

  std::unique_ptr<live_process> process_;
  std::string trace_;  // of the edition on show
  std::uint64_t numbering_;
  live_status status_;
  live_status edition_status_;
  breakpoints sent_;
  std::string notice_;

  step_number ran_from_ = 0;  // the last step when the process was last let run
  bool is_stepping_ = false;  // the step after that one is to be shown
  bool is_pausing_ = false;
  bool expects_breakpoint_ = false;
};

}  // namespace orrery::visualizer
