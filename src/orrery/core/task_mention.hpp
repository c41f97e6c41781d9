// Remembers a task for the trace: the holder of a lock, say, or who started an operation.
//
// A recording may begin long afterwards. The task may have ended by then, so its address is
// followed only once a snapshot has found it among the living.
#pragma once

#include "orrery/core/task_record.hpp"

namespace orrery::detail {

class task_mention {
 public:
  // Of no task, outside one.
  static task_mention of_running_task() noexcept {
    task_mention made;
    made.task_ = this_thread.task;
    if (trace::is_on()) made.id_.share(running_task_id());
    return made;
  }

  // None if it is not known. Call it on the task's own scheduler.
  trace::task_id id() noexcept;

 private:
  task_record* task_ = nullptr;
  trace::identity<trace::task_id> id_;
};

}  // namespace orrery::detail
