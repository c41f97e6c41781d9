#include "orrery/sync/permits.hpp"

#include <fmt/format.h>

#include "orrery/core/task_record.hpp"
#include "orrery/trace/record.hpp"

namespace orrery::detail {

permits::permits(object_kind kind, std::size_t count, std::string_view name,
                 std::source_location site)
    : local_object(kind, name, site),
      initial_(count),
      available_(count),
      is_mutex_(kind == object_kind::mutex) {
  enlist();
}

permits::~permits() {
  retire();
  check_no_waiters(waiters_);
  if (uncollected_ > 0 || (is_mutex_ && available_ == 0)) {
    contract_violation(fmt::format(
        "{} was destroyed while it was held.\n"
        "  Declare it before the guards and operations that use it, so that it outlives them.",
        title()));
  }
}

bool permits::try_take(std::source_location site) {
  access(site);
  if (available_ == 0) return false;
  take(task_mention::of_running_task());
  return true;
}

void permits::give(std::size_t count, std::source_location site) {
  access(site);
  add(count);
}

void permits::give_back() noexcept {
  access_or_abort();
  add(1);
}

void permits::take(task_mention taker) noexcept {
  --available_;
  if (is_mutex_) holder_ = taker;
  if (trace::is_on()) trace::record(trace::permit_taken{id(), taker.id(), available_});
}

// Permits go straight to those who wait, so there is never a free one for a newcomer to jump at.
void permits::add(std::size_t count) noexcept {
  available_ += count;
  holder_ = {};
  if (trace::is_on()) trace::record(trace::permit_returned{id(), available_});
  while (available_ > 0 && !waiters_.empty()) {
    waiters_.front<permit_operation>().grant();
    waiters_.wake_front();
  }
}

object_figures permits::figures() noexcept {
  return {.capacity = initial_, .level = available_, .holder = holder_.id()};
}

void permit_operation::drive(wake why) {
  if (why == wake::start) {
    source_->access(site());
    taker_ = task_mention::of_running_task();
    if (source_->available_ == 0 || !source_->waiters_.empty()) {
      arm(source_->waiters_);
      return;
    }
    grant();
  }
  publish_success();
}

void permit_operation::snapshot(trace::task_id owner) noexcept {
  taker_.id();  // only now can it be looked up
  operation_base::snapshot(owner);
}

void permit_operation::grant() noexcept {
  source_->take(taker_);
  ++source_->uncollected_;
  has_permit_ = true;
}

}  // namespace orrery::detail
