// The life of an operation: its steps, its sources and its cancellation.
#include "orrery/core/operation.hpp"

#include <fmt/format.h>

#include <mutex>

#include "orrery/core/reactor.hpp"
#include "orrery/core/scheduler_core.hpp"
#include "orrery/core/wait_queue.hpp"
#include "orrery/trace/record.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery {

// Steps

// The step left it open, and either with nothing armed or with a cancellation to answer.
void operation_base::review_open_step() noexcept {
  if (!is_armed()) {
    fail(std::make_exception_ptr(
        usage_error(fmt::format("the {} at {} took a step that neither ended it nor armed a "
                                "source, so it would wait for ever.\n"
                                "  Every path through drive() must call succeed, fail, arm or "
                                "continue_after. See lesson 15.",
                                label(), trace::place_of(site_)))));
  } else if (!is_due_) {
    on_cancel(cancelling_);
  }
}

void operation_base::announce() noexcept {
  if (conclude_step()) owner_->operation_ended(*this);
}

void operation_base::take_step(wake why) noexcept {
  if (has_source()) disarm();
  if (step(*this, why)) {
    owner_->operation_ended(*this);
  } else if (trace::is_on()) {
    trace_sources_afresh();
  }
}

void operation_base::run_job() noexcept {
  // Its source has let go of it, and so has the scheduler's list of jobs.
  const wake why = cause();
  leave_source();
  take_step(why);
}

void operation_base::deadline_passed() noexcept {
  // A source that fired first has had its effect, and the step must hear of that.
  const bool was_served = is_due_ || (source_ == source::shared_queue && !leave_shared_queue()) ||
                          (source_ == source::outside && scheduler_->withdraw(*this));
  take_step(was_served ? cause() : wake::deadline);
}

wake operation_base::cause() const noexcept {
  if (source_ == source::readiness) return wake::readiness;
  if (source_ == source::outside) return wake::outside;
  return source_ == source::child ? wake::child : wake::queue;
}

void operation_base::schedule_step() noexcept {
  if (trace::is_on()) trace_woken();
  is_due_ = true;
  scheduler_->add_job(*this);
}

// Cancellation

bool operation_base::survives_cancelled_start(stop_reason why) noexcept {
  cancelling_ = why;
  if (!starts_when_cancelled()) {
    ending_.cancel(why);
    return false;
  }
  if (trace::is_on()) trace_cancelling(why, {});
  return true;
}

void operation_base::request_cancel(stop_reason why, std::source_location site) noexcept {
  const bool overrules = detail::pierces_shields(why) || why == stop_reason::abandoned;
  if (!is_active() || (cancelling_ != stop_reason::none && !overrules)) return;
  cancelling_ = why;
  if (trace::is_on()) trace_cancelling(why, site);
  if (is_stepping_) return;  // the step in hand will see the request when it is over
  if (!is_due_) {
    is_stepping_ = true;
    on_cancel(why);
    announce();
  }
  // A step that is due may have a result to deliver, and a result beats a cancellation.
  while (is_active() && is_due_) take_step(cause());
}

void operation_base::on_cancel(stop_reason /*why*/) noexcept {
  if (source_ != source::outside) give_way();
}

void operation_base::abandon() noexcept {
  request_cancel(stop_reason::abandoned);
  if (!is_active()) return;
  if (trace::is_on()) trace::record(trace::drain_blocked{id()});
  scheduler_->block_until_ended(*this);
}

// Outcomes

void operation_base::fail(std::error_code error) noexcept {
  ending_.fail(error);
  published();
}

void operation_base::fail(std::exception_ptr exception) noexcept {
  ending_.fail(std::move(exception));
  published();
}

void operation_base::fail_with_current_exception() noexcept {
  ending_.fail(std::current_exception());
}

void operation_base::give_way() noexcept {
  if (source_ == source::shared_queue && !leave_shared_queue()) return;  // served in the meantime
  ending_.cancel(cancelling_);
  published();
}

void operation_base::publish(const detail::ending& how) noexcept {
  if (how.succeeded()) return publish_success();
  ending_ = how;
  published();
}

// Sources

void operation_base::arm(time_point deadline) {
  if (timer_position_ != no_timer) scheduler_->timers().remove(*this);
  scheduler_->timers().add(*this, deadline);
  if (trace::is_on()) trace_deadline(deadline);
}

void operation_base::arm(shared_wait_queue& queue, bool woken_from_outside) noexcept {
  armed(source::shared_queue);
  source_detail_.guard = queue.guard_;
  is_in_shared_queue_ = true;
  queue.waiters_.push_back(*this);
  keeps_scheduler_waiting_ = woken_from_outside;
  if (woken_from_outside) scheduler_->expect_outside(false);
}

void operation_base::arm(int descriptor, readiness condition) {
  arm(scheduler_->reactor().borrow(descriptor), condition);
}

void operation_base::arm(detail::watched_descriptor& socket, readiness condition) noexcept {
  source_detail_.descriptor = socket.number;
  waits_to_write_ = condition == readiness::writable;
  armed(source::readiness);
  socket[condition].waiters.waiters_.push_back(*this);
  keeps_scheduler_waiting_ = true;
  scheduler_->reactor().begin_wait();
  scheduler_->expect_outside(false);
}

void operation_base::arm(outside kind) noexcept {
  source_detail_.kind = kind;
  armed(source::outside);
  keeps_scheduler_waiting_ = true;
  holds_clock_ = kind != outside::signal;
  scheduler_->expect_outside(holds_clock_);
}

void operation_base::arm_for_child() noexcept {
  armed(source::child);
}

void operation_base::wake_from_outside() noexcept {
  if (trace::is_on()) {
    trace::note_handover();
    trace_woken();
  }
  scheduler_->deliver(*this);
}

// Returns false if it is too late: the operation was served, and its step is now due.
bool operation_base::leave_shared_queue() noexcept {
  if (is_due_) return false;
  {
    const std::scoped_lock lock(*source_detail_.guard);
    if (is_in_shared_queue_) {
      is_in_shared_queue_ = false;
      unlink();
      leave_source();
      return true;
    }
  }
  scheduler_->withdraw(*this);
  is_due_ = true;
  scheduler_->add_job(*this);
  return false;
}

void operation_base::disarm() noexcept {
  if (source_ == source::shared_queue) leave_shared_queue();
  if (source_ == source::outside) {
    scheduler_->withdraw(*this);
  } else if (is_linked()) {
    unlink();  // from a wait queue, or from the scheduler's jobs
  }
  if (timer_position_ != no_timer) scheduler_->timers().remove(*this);
  leave_source();
}

void operation_base::leave_source() noexcept {
  if (source_ == source::readiness) scheduler_->reactor().end_wait(source_detail_.descriptor);
  if (keeps_scheduler_waiting_) scheduler_->stop_expecting_outside(holds_clock_);
  source_ = source::none;
  is_due_ = keeps_scheduler_waiting_ = holds_clock_ = false;
}

// Misuse

void operation_base::refuse_second_start(std::source_location site) const {
  throw usage_error(
      fmt::format("the {} at {} was already started at {}. An operation runs once: call its "
                  "function again for a new one.",
                  label(), trace::place_of(site), trace::place_of(site_)));
}

void operation_base::refuse_misuse(const char* what) const noexcept {
  detail::contract_violation(
      fmt::format("the operation started at {} was {}.", trace::place_of(site_), what));
}

}  // namespace orrery
