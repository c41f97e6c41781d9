#include "orrery/core/task_record.hpp"

#include <algorithm>
#include <vector>

#include "orrery/core/scheduler_core.hpp"
#include "orrery/trace/record.hpp"

namespace orrery::detail {

void task_record::start(bool at_once) noexcept {
  state_ = task_state::ready;
  runs_at_once_ = at_once;
  if (trace::is_on()) trace_start();
  // A request that came while the task was on its way is made again, now that the trace knows it.
  const stop_reason early = std::exchange(stop_, stop_reason::none);
  scheduler_->admit(*this, at_once);
  if (early != stop_reason::none) request_stop(stop_reason::abandoned);
}

void task_record::discard() noexcept {
  ending never_ran;
  never_ran.cancel(stop_reason::none);
  state_ = task_state::cancelled;
  end(never_ran);
}

// The result stays in the operation, so this can't lose it.
void task_record::let_others_run(std::source_location site) noexcept {
  scheduler_->ready().push_back(*this);
  yielded(site, true);
}

void task_record::operation_ended(operation_base& /*ended*/) noexcept {
  waiting_on_ = nullptr;
  state_ = task_state::ready;
  scheduler_->ready().push_back(*this);
}

void task_record::request_stop(stop_reason why) noexcept {
  if (raise_stop_flag(why) && waiting_on_ != nullptr) scheduler_->cancel_wait_of(*this);
}

// Returns whether the request is news to the task.
bool task_record::raise_stop_flag(stop_reason why) noexcept {
  const stop_reason before = stop_;
  const stop_reason after = passed_down(why);
  if (state_ == task_state::done || before == after || before == stop_reason::shutdown ||
      (before != stop_reason::none && after == stop_reason::inherited)) {
    return false;
  }
  stop_ = after;
  if (before == stop_reason::none && state_ != task_state::created) {
    if (trace::is_on()) trace::record(trace::task_told_to_stop{id(), why});
    stop_source_.request_stop();
  }
  return true;
}

void task_record::cancel_wait() noexcept {
  if (waiting_on_ != nullptr) waiting_on_->request_cancel(stop_);
}

std::stop_token task_record::stop_token() {
  if (!stop_source_.stop_possible()) {
    stop_source_ = std::stop_source();
    if (stop_requested()) stop_source_.request_stop();
  }
  return stop_source_.get_token();
}

trace::task_id task_record::id() noexcept {
  // Another thread, which has its future, must not look at a frame that may be ending.
  if (!id_.is_known() && scheduler_ == this_thread.scheduler && state_ != task_state::done &&
      state_ != task_state::cancelled) {
    id_.share(root_->id());
  }
  return id_.get();
}

// The thread that made it has told all this, but in a part of the trace that may not be kept.
void task_record::trace_arrival() noexcept {
  trace::record(trace::task_arrived{id(), trace::site_of(root_->function_), root_->given_name()});
}

void task_record::trace_start() noexcept {
  const task_origin from = origin();
  trace::record(trace::task_started{id(), role_, from.scope, from.operation,
                                    trace::site_of(started_at_), runs_at_once_});
}

void task_record::trace_push() noexcept {
  trace::record(trace::child_awaited{top_->id(), trace::site_of(top_->awaited_at_)});
}

void task_record::trace_pop() noexcept {
  trace::record(trace::child_ended{top_->ending().result()});
}

void task_record::trace_wait() noexcept {
  trace::read_clock();
  trace::record(trace::task_waits{waiting_on_->id()});
}

void task_record::trace_yield(bool out_of_budget) noexcept {
  trace::read_clock();
  trace::record(trace::task_yielded{trace::site_of(site_), out_of_budget});
}

void task_record::trace_end(outcome result) noexcept {
  trace::read_clock();
  trace::record(trace::task_ended{result});
}

void task_record::snapshot() noexcept {
  const task_origin from = origin();
  trace::record(trace::snapshot_task{
      id(), trace::site_of(root_->function_), root_->given_name(), state_, role_, from.scope,
      from.operation, trace::site_of(started_at_), trace::site_of(site_),
      waiting_on_ != nullptr ? waiting_on_->id() : trace::operation_id::none, stop_requested()});

  std::vector<frame*> children;
  for (frame* child = top_; child != root_; child = child->parent_) children.push_back(child);
  std::ranges::reverse(children);
  for (frame* child : children) {
    trace::record(trace::snapshot_frame{id(), child->id_.get(), trace::site_of(child->function_),
                                        child->given_name(), trace::site_of(child->awaited_at_)});
  }
  if (waiting_on_ != nullptr) waiting_on_->snapshot(id());
}

}  // namespace orrery::detail
