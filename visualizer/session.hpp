// One open trace: the step that is shown, what is selected, and whether it is playing.
//
// Panels hold pointers into the state while they draw, so a move or a selection is only noted when
// it is asked for, and takes effect in settle(), between frames.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "replay/census.hpp"
#include "replay/findings.hpp"
#include "replay/recording.hpp"

namespace orrery::visualizer {

using replay::never;
using replay::object_id;
using replay::site_id;
using replay::step_number;
using replay::task_id;
using replay::task_state;

// At most one of the two is set.
struct selection {
  task_id task{};
  object_id object{};

  bool operator==(const selection&) const = default;
};

// A recording, and one step of it. Making one can take a while, so it may be done on another
// thread.
struct reading {
  reading(replay::recording recorded, step_number step);
  reading(const reading&) = delete;
  reading& operator=(const reading&) = delete;
  ~reading() = default;

  void seek(step_number step);

  // Looks for findings in a piece of the run, so that a long one does not keep the window waiting.
  void check_some();

  replay::recording run;
  replay::cursor at;
  replay::census census;
  std::optional<replay::finder> checking;  // until the whole run has been checked
  std::vector<replay::finding> findings;
};

// Where a live process is to pause.
struct breakpoints {
  std::set<std::pair<std::string, std::uint64_t>> lines;  // each with the end of its path
  std::set<task_id> tasks;
  bool at_cancellation = false;
  bool at_exception = false;
  bool at_full_set = false;

  [[nodiscard]] bool has(const std::string& path, std::uint64_t line) const;
  bool toggle(const std::string& path, std::uint64_t line);  // returns whether it is now set
  bool operator==(const breakpoints&) const = default;
};

class session {
 public:
  session(std::unique_ptr<reading> read, std::string name);
  session(const session&) = delete;
  session& operator=(const session&) = delete;
  ~session() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const replay::recording& run() const { return read_->run; }
  [[nodiscard]] const replay::history& past() const { return run().history(); }
  [[nodiscard]] const replay::cursor& here() const { return read_->at; }
  [[nodiscard]] const replay::state& now() const { return here().state(); }
  [[nodiscard]] const replay::census& census() const { return read_->census; }
  [[nodiscard]] step_number step() const { return here().step(); }
  [[nodiscard]] const std::vector<replay::finding>& findings() const { return read_->findings; }
  [[nodiscard]] bool is_checked() const { return !read_->checking; }
  void check_some() { read_->check_some(); }
  [[nodiscard]] bool is_at_end() const { return wanted_step_ == run().last_step(); }
  [[nodiscard]] const selection& selected() const { return selected_; }

  // Changes whenever the step or the selection does: the key of whatever a panel keeps.
  [[nodiscard]] std::uint64_t version() const { return version_; }

  [[nodiscard]] std::string title_of(task_id task) const;
  [[nodiscard]] std::string title_of(object_id object) const;

  void go_to(step_number step);
  void step_forward(bool every_event);
  void step_back(bool every_event);

  void select(task_id task) { wanted_selection_ = {task, {}}; }
  void select(object_id object) { wanted_selection_ = {{}, object}; }
  void select_next_task(bool backwards);
  void select_next_object(bool backwards);

  // Each acts on the selected task, and does nothing where there is nowhere to go.
  void go_to_next_change(bool backwards);
  void go_to_waker();
  void go_to_stop_request();

  [[nodiscard]] bool playing() const { return playing_; }
  void toggle_play();
  [[nodiscard]] int speed() const { return speed_; }  // steps a second
  void change_speed(bool faster);
  void cycle_speed();

  // Plays for this long, and then makes all that was asked for take effect.
  void settle(float seconds);

  // Shows a newer recording of the same run, at the step that it is at. Gives back the old one.
  std::unique_ptr<reading> replace(std::unique_ptr<reading> newer);

  void set_lecture(replay::lecture notes) { read_->run.set_lecture(std::move(notes)); }

  bool can_break = false;  // it is a live process, under our control
  breakpoints breaks;

 private:
  std::unique_ptr<reading> read_;
  std::string name_;
  selection selected_;
  std::uint64_t version_ = 1;

  step_number wanted_step_ = 0;
  selection wanted_selection_;
  bool playing_ = false;
  int speed_ = 1;
  float steps_due_ = 0;
};

}  // namespace orrery::visualizer
