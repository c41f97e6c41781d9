// An object that belongs to one scheduler, and so needs no lock.
//
// It belongs to whichever scheduler uses it first, until that one's run() returns. Use from
// anywhere else is refused, so the mistake is an exception and not a data race.
#pragma once

#include <atomic>
#include <source_location>

#include "orrery/core/traced_object.hpp"
#include "orrery/core/wait_queue.hpp"

namespace orrery::detail {

class local_object : public listed_object {
 public:
  trace::object_id id() noexcept final;

  // Whether the running scheduler has it already.
  [[nodiscard]] bool is_ours() const noexcept {
    return user_.load(std::memory_order_relaxed) == this_thread.scheduler;
  }

 protected:
  // Has the shape of a lock, so that a channel is written once for both kinds of object.
  struct permission {};

  using listed_object::listed_object;
  ~local_object() = default;

  // Throws usage_error on any other scheduler or thread.
  permission access(std::source_location site) {
    if (!is_ours() && !try_to_claim()) [[unlikely]]
      refuse(site);
    return {};
  }

  // The same for a destructor, which can't throw.
  void access_or_abort() noexcept;

  [[nodiscard]] bool is_claimed() const noexcept { return user_.load() != this; }

  // True of an object that any scheduler may take over now, as an idle socket. From any thread.
  [[nodiscard]] virtual bool is_free_to_move() const noexcept { return false; }

  // Adds to a snapshot what object_opened has no room for.
  virtual void describe_parts() noexcept {}

  void check_no_waiters(const wait_queue& queue) const noexcept {
    if (!queue.empty()) destroyed_with_waiter(*this, queue.front());
  }

 private:
  bool try_to_claim() noexcept;
  [[noreturn]] void refuse(std::source_location site) const;
  void snapshot(scheduler_core& taker) noexcept final;
  void leave(scheduler_core& finished) noexcept final;
  [[nodiscard]] scheduler_core* home() const noexcept final;

  // A scheduler; or a thread's state, for code outside any; or this object itself, for nobody.
  std::atomic<const void*> user_{this};
};

}  // namespace orrery::detail
