// Where a scheduler with nothing to do waits for the world: for a descriptor, a time or a wake-up.
//
// This is the one place that talks to Asio. Its handlers point at records that the reactor owns,
// never into a coroutine frame, so a cancelled operation can end without waiting for Asio to agree.
#pragma once

#include <memory>

#include "orrery/core/operation.hpp"

namespace orrery::detail {

class reactor {
 public:
  reactor();
  reactor(const reactor&) = delete;
  reactor& operator=(const reactor&) = delete;
  ~reactor();

  // Returns when something has happened, or at the deadline, or sooner.
  void wait_until(time_point deadline);

  // Wakes the operations whose descriptors are ready now.
  void poll();

  // Ends wait_until(). From any thread.
  void interrupt();

  // The queue that is woken when the descriptor is next ready. Throws std::system_error.
  wait_queue& watch(int descriptor, readiness condition);

  // Lets go of a descriptor that nobody waits for, so that its owner may close it.
  void forget_if_idle(int descriptor) noexcept;

 private:
  class implementation;
  std::unique_ptr<implementation> self_;
};

}  // namespace orrery::detail
