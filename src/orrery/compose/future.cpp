#include "orrery/compose/future.hpp"

#include <fmt/format.h>

#include "orrery/core/scheduler_core.hpp"
#include "orrery/trace/record.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery::detail {

void future_state::add_interest() noexcept {
  const std::scoped_lock lock(mutex_);
  ++interest_;
}

void future_state::drop_interest() noexcept {
  std::unique_lock lock(mutex_);
  if (--interest_ > 0) return;
  if (has_ended_) {
    lock.unlock();
    dispose();
    return;
  }
  if (runs_on_) return;
  // On its own thread the task can't end under us, and stopping it may take other futures' locks.
  if (scheduler().is_current()) lock.unlock();
  ask_to_stop();
}

void future_state::ask_to_stop() noexcept {
  std::unique_lock lock(mutex_);
  if (has_ended_ || std::exchange(stop_is_sent_, true)) return;
  if (scheduler().is_current()) {
    lock.unlock();
    run_job();
  } else {
    scheduler().deliver(*this);
  }
}

void future_state::run_job() noexcept {
  request_stop(stop_reason::abandoned);
}

void future_state::let_run_on() noexcept {
  const std::scoped_lock lock(mutex_);
  runs_on_ = true;
  if (trace::is_on() && !has_ended_) trace::record(trace::task_detached{id()});
}

bool future_state::has_ended() noexcept {
  const std::scoped_lock lock(mutex_);
  return has_ended_;
}

void future_state::settle(const ending& ended) noexcept {
  if (ended.failed() && errors == error_route::to_future) {
    heir_ = group->heir();
    if (!heir_) obituary_ = std::make_unique<std::string>(obituary(ended));
  } else {
    report(ended);
  }
}

void future_state::announce_end() noexcept {
  std::unique_lock lock(mutex_);
  has_ended_ = true;
  if (stop_is_sent_) scheduler().withdraw(*this);
  waiters_.wake_all();
  if (interest_ > 0) return;
  lock.unlock();
  dispose();
}

// An exception that nobody took is not lost: it goes to the scope, or at least into the trace.
void future_state::dispose() noexcept {
  const trace::task_id task = trace::is_on() ? id() : trace::task_id::none;
  if (!is_taken_ && heir_ && this_thread.scheduler == &scheduler() && *heir_ != nullptr) {
    (*heir_)->inherit_failure(task, how());
  } else if (!is_taken_ && runs_on_ && obituary_) {
    // when_any used the token only to get at the outcome. The scope's own rule still holds.
    terminate_for(*obituary_);
  } else if (!is_taken_ && trace::is_on()) {
    trace::note_handover();
    if (how().failed()) trace::record(trace::error_dropped{task, how().message()});
    if (has_value()) trace::record(trace::value_dropped{task, {}});
  }
  destroy();
}

void future_operation::drive(wake /*why*/) {
  const std::scoped_lock lock(state_->mutex_);
  if (state_->has_ended_) {
    if (trace::is_on()) trace::note_handover();
    task_has_ended();
  } else {
    arm(state_->waiters_, &state_->scheduler() != &scheduler());
  }
}

trace::task_id future_operation::task_for_trace() noexcept {
  return state_ ? state_->id() : trace::task_id::none;
}

void refuse_empty_future(std::source_location site) {
  throw usage_error(
      fmt::format("the future used{} is empty: it has already been awaited or moved from.\n"
                  "  Its value can be taken once. To wait without taking it, use future.wait().",
                  site.line() != 0 ? " at " + trace::place_of(site) : ""));
}

}  // namespace orrery::detail
