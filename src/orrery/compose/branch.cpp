#include "orrery/compose/branch.hpp"

namespace orrery::detail {

void task_operation_base::drive(wake /*why*/) {
  wait_for_parts();
  task_.prepare(*root_, scheduler(), site());
  task_.start(owner().awaits_only_this());
}

trace::task_id task_operation_base::task_for_trace() noexcept {
  return task_.state() == task_state::created ? root_->id() : task_.id();
}

void task_operation_base::branch_task::finished() noexcept {
  if (ending_->result() == outcome::cancelled) {
    runner_->give_way();
  } else {
    runner_->publish(*ending_);
  }
}

}  // namespace orrery::detail
