#include "orrery/core/wait_queue.hpp"

#include <fmt/format.h>

#include "orrery/core/traced_object.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery {
namespace {

[[noreturn]] void refuse_destruction(std::string_view title,
                                     const operation_base& waiter) noexcept {
  detail::contract_violation(
      fmt::format("{} was destroyed while the {} at {} was waiting on it.\n"
                  "  It must outlive the tasks that use it: declare it outside their scope, or use "
                  "scope.make. See lesson 05.",
                  title, waiter.label(), trace::place_of(waiter.site())));
}

}  // namespace

wait_queue::~wait_queue() {
  if (!empty()) refuse_destruction("a wait_queue", front());
}

void wait_queue::wake(operation_base& waiter) noexcept {
  // One that closes its own socket on its way out is still in that socket's queue.
  if (waiter.has_ended()) return;
  // A step can wake another waiter, whose step wakes another. Only the first is taken at once, so
  // that a long chain of them does not grow the stack.
  if (detail::this_thread.is_waking) {
    waiter.schedule_step();
    return;
  }
  detail::this_thread.is_waking = true;
  waiter.run_job();
  detail::this_thread.is_waking = false;
}

void wait_queue::wake_all() noexcept {
  // One that waits again goes to the back of the queue, and is not woken twice.
  detail::list<operation_base, detail::job> present;
  present.splice(waiters_);
  while (!present.empty()) wake(present.pop_front());
}

void wait_queue::wake_all_later() noexcept {
  while (!empty()) waiters_.pop_front().schedule_step();
}

void shared_wait_queue::wake(operation_base& waiter) noexcept {
  waiter.unlink();
  waiter.is_in_shared_queue_ = false;
  waiter.wake_from_outside();
}

void detail::destroyed_with_waiter(const traced_object& object,
                                   const operation_base& waiter) noexcept {
  refuse_destruction(object.title(), waiter);
}

}  // namespace orrery
