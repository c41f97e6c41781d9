#include "orrery/sets/set_wait.hpp"

#include <fmt/format.h>

#include "orrery/trace/source_names.hpp"

namespace orrery::detail {

const char* set_wait::label() const noexcept {
  switch (goal_) {
    case goal::completions: return count_ == 1 ? "wait_some" : "wait_at_least";
    case goal::successes: return count_ == 1 ? "wait_for_success" : "wait_for_successes";
    case goal::all: return "wait_all";
    case goal::drained: break;
  }
  return trace::labels::drain;
}

void set_wait::drive(wake /*why*/) {
  set_->claim(site());
  if (set_->waiter != nullptr) {
    throw usage_error(
        fmt::format("{} is waited on at {} and at {} at once.\n"
                    "  Each completion is reported once, so a set has one waiter at a time.",
                    set_->title(), trace::place_of(set_->waiter->site()), trace::place_of(site())));
  }
  if (goal_ == goal::drained) set_->cancel_all(stop_reason::asked, site());
  set_->waiter = this;
  wait_for_parts();
  if (cancel_reason() == stop_reason::none || goal_ == goal::drained) review();
}

void set_wait::on_cancel(stop_reason why) noexcept {
  const bool task_is_stopping = why == stop_reason::inherited || pierces_shields(why);
  if (goal_ == goal::drained && !pierces_shields(why)) return;
  if (task_is_stopping) {
    // With no waiter, the set does not come back to us for each operation that gives way.
    set_->waiter = nullptr;
    set_->cancel_all(why, {});
    set_->waiter = this;
    is_draining_ = true;
    review();
  } else {
    // A timeout or a lost race ends this wait only. The operations go on, and lose nothing.
    set_->waiter = nullptr;
    give_way();
  }
}

bool set_wait::is_over() const noexcept {
  const slot_table::masks& slots = set_->state();
  const slot_mask active = slots.active & ~slots.hidden;
  if (active == 0) return true;
  if (is_draining_ || goal_ == goal::all || goal_ == goal::drained) return false;
  const slot_mask counted =
      goal_ == goal::successes ? slots.unreported & slots.succeeded : slots.unreported;
  if (count_ == 1) return counted != 0;
  return count_of(counted) >= count_ || count_of(counted | active) < count_;
}

void set_wait::review() noexcept {
  if (!is_over()) return;
  set_->waiter = nullptr;
  // A result beats a cancellation: successes are reported first, and the next wait throws.
  const bool has_successes = (set_->state().unreported & set_->state().succeeded) != 0;
  if (is_draining_ && !has_successes && goal_ != goal::drained) {
    give_way();
  } else {
    publish_success();
  }
}

}  // namespace orrery::detail
