// A queue of operations waiting their turn. Channels, locks, pools, joins and futures all use it.
//
// The links live inside the waiting operations, so joining the queue never allocates, and a
// cancelled operation leaves from the middle in constant time.
//
// To serve a waiter, give what it waits for to front(), and then call wake_front(). If we only woke
// it to look for itself, a task that is already in the ready queue could get there first, and
// waiters would no longer be served in order.
#pragma once

#include <mutex>

#include "orrery/core/list.hpp"
#include "orrery/core/operation.hpp"

namespace orrery {

// For operations of one scheduler.
class wait_queue {
 public:
  wait_queue() = default;
  ~wait_queue();

  [[nodiscard]] bool empty() const noexcept { return waiters_.empty(); }

  // The longest waiting. `Op` is the type of the operations that wait in this queue.
  template <class Op = operation_base>
  [[nodiscard]] Op& front() const noexcept {
    return static_cast<Op&>(waiters_.front());
  }

  // Gives that operation its step. No task runs: one whose wait ends only becomes ready.
  void wake_front() noexcept { wake(waiters_.pop_front()); }
  void wake_all() noexcept;

  // The same as wake_front(), and quicker, for one whose step would only publish a success.
  void succeed_front() noexcept;

  // As wake_all(), but their steps come after the one in hand is over.
  void wake_all_later() noexcept;

 private:
  friend class operation_base;

  static void wake(operation_base& waiter) noexcept;

  detail::list<operation_base, detail::job> waiters_;
};

// For operations of any scheduler. Hold `guard` around every call, and around arm().
class shared_wait_queue {
 public:
  explicit shared_wait_queue(std::recursive_mutex& guard) noexcept : guard_(&guard) {}

  [[nodiscard]] bool empty() const noexcept { return waiters_.empty(); }

  template <class Op = operation_base>
  [[nodiscard]] Op& front() const noexcept {
    return static_cast<Op&>(waiters_.front());
  }

  // The operation gets its step later, on its own scheduler's thread.
  void wake_front() noexcept { wake(waiters_.front()); }
  void succeed_front() noexcept { wake_front(); }
  void wake_all() noexcept {
    while (!empty()) wake_front();
  }

  template <class Op, class Predicate>
  void wake_if(Predicate should_wake) noexcept {
    for (auto at = waiters_.begin(); at != waiters_.end();) {
      operation_base& waiter = *at;
      ++at;
      if (should_wake(static_cast<Op&>(waiter))) wake(waiter);
    }
  }

 private:
  friend class operation_base;

  static void wake(operation_base& waiter) noexcept;

  detail::list<operation_base, detail::job> waiters_;
  std::recursive_mutex* guard_;
};

inline void operation_base::arm(wait_queue& queue) noexcept {
  armed(source::queue);
  queue.waiters_.push_back(*this);
}

inline void operation_base::succeed_in_queue() noexcept {
  source_ = source::none;
  ending_.succeed();
  conclude_step();
  owner_->operation_ended(*this);
}

inline void wait_queue::succeed_front() noexcept {
  operation_base& served = waiters_.pop_front();
  if (std::exchange(detail::this_thread.is_waking, true)) return served.schedule_step();
  served.succeed_in_queue();
  detail::this_thread.is_waking = false;
}

namespace detail {

// For the destructor of what owns the queue.
[[noreturn]] void destroyed_with_waiter(const traced_object& object,
                                        const operation_base& waiter) noexcept;

}  // namespace detail
}  // namespace orrery
