#include "orrery/compose/branch.hpp"

namespace orrery::detail {

void task_operation_base::drive(wake /*why*/) {
  wait_for_parts();
  task_.emplace(*this).prepare(*root_, scheduler(), site());
  task_->start(owner().awaits_only_this());
}

trace::task_id task_operation_base::task_for_trace() noexcept {
  return task_ ? task_->id() : root_->id();
}

void task_operation_base::branch_task::end(const detail::ending& how) noexcept {
  const detail::ending& kept = runner_->keep_result(how);
  leave(kept.result());
  if (kept.result() == outcome::cancelled) {
    runner_->give_way();
  } else {
    runner_->publish(kept);
  }
}

}  // namespace orrery::detail
