#include "orrery/sets/composite.hpp"

namespace orrery::detail {

void composite_base::drive(wake why) {
  if (cancel_reason() != stop_reason::none && has_child() &&
      child_->outcome() == outcome::cancelled) {
    give_way();
  } else {
    try {
      advance(why);
    } catch (...) {
      fail(std::current_exception());
    }
  }
  tidy_if_ended();
}

void composite_base::on_cancel(stop_reason why) noexcept {
  if (has_child() && child_->is_active()) {
    child_->operation().request_cancel(why);
    return;
  }
  operation_base::on_cancel(why);
  tidy_if_ended();
}

// The next step waits its turn among the scheduler's jobs. Taken here and now, a run of children
// that are all ready at once would grow the stack and keep every task waiting.
void composite_base::child_has_ended() noexcept {
  if (is_armed_for_child() && !has_ended()) schedule_step();
}

void composite_base::drop_child() noexcept {
  if (has_child()) child_->abandon();
}

void composite_base::tidy_if_ended() noexcept {
  if (!has_ended()) return;
  drop_child();
  on_end();
}

void composite_base::snapshot(trace::task_id owner) noexcept {
  operation_base::snapshot(owner);
  // A child that has ended is still to be seen if it holds a slot.
  if (has_child() && child_->is_terminal() && this->owner().owning_set() != nullptr)
    child_->operation().snapshot(owner);
}

}  // namespace orrery::detail
