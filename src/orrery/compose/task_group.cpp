#include "orrery/compose/task_group.hpp"

namespace orrery::detail {

void spawned_task::arrive() noexcept {
  group->receive(*this);
}

task_record* spawned_task::parent() noexcept {
  return group->waiting_task();
}

task_origin spawned_task::origin() noexcept {
  return {.scope = group->as_object().id()};
}

void spawned_task::report_trouble(const ending& how) noexcept {
  if (how.failed()) {
    group->task_failed(*this, how);
  } else {
    group->task_cancelled();
  }
}

void task_group::stop(stop_reason why) noexcept {
  if (stopping_ == why) return;
  stopping_ = why;
  for (spawned_task& task : tasks_) task.request_stop(why);
}

}  // namespace orrery::detail
