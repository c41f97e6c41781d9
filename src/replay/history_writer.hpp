// Writes the lives of tasks, objects and threads into the history as the steps go by.
#pragma once

#include <unordered_map>
#include <vector>

#include "replay/event.hpp"
#include "replay/history.hpp"

namespace orrery::replay {

class recording;

class history_writer {
 public:
  history_writer(const recording& run, history& written) : run_(&run), history_(&written) {}

  // Called around each step, with the state on that side of it.
  void before(const state& now, const event& next);
  void after(const state& now, const event& last);

  // A snapshot has corrected the state after a gap.
  void catch_up(const state& now);

 private:
  void end_task(const state& now, outcome result);
  void end_frame(task_id frame, step_number step);
  void end_operation(const state& now, const trace::operation_ended& ended);
  void begin_life(const state& now, const task& started, step_number step);
  void begin_life(const object& opened, step_number step);
  void note_state(const state& now, task_id id, step_number step);
  void note_slot(const state& now, object_id set, std::uint64_t slot, step_number step);
  void note_thread(const state& now, const event& last);
  void note_level(const state& now, object_id id);

  const recording* run_;
  history* history_;
  task_id changing_{};  // the task whose state the step in hand may change
  std::unordered_map<task_id, std::vector<task_id>> borrowers_;  // by the frame they borrow from
  std::size_t schedulers_ = 0;
  std::size_t pool_workers_ = 0;
};

}  // namespace orrery::replay
