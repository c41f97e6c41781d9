// One open trace: the step that is shown, what is selected, and whether it is playing.
//
// Panels hold pointers into the state while they draw, so a move or a selection is only noted when
// it is asked for, and takes effect in settle(), between frames.
#pragma once

#include <cstdint>
#include <string>

#include "replay/census.hpp"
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

class session {
 public:
  session(replay::recording run, std::string name);
  session(const session&) = delete;
  session& operator=(const session&) = delete;
  ~session() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const replay::recording& run() const { return run_; }
  [[nodiscard]] const replay::history& past() const { return run_.history(); }
  [[nodiscard]] const replay::cursor& here() const { return cursor_; }
  [[nodiscard]] const replay::state& now() const { return cursor_.state(); }
  [[nodiscard]] const replay::census& census() const { return census_; }
  [[nodiscard]] step_number step() const { return cursor_.step(); }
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

 private:
  replay::recording run_;
  std::string name_;
  replay::cursor cursor_;
  replay::census census_;
  selection selected_;
  std::uint64_t version_ = 1;

  step_number wanted_step_ = 0;
  selection wanted_selection_;
  bool playing_ = false;
  int speed_ = 1;
  float steps_due_ = 0;
};

}  // namespace orrery::visualizer
