// Where a scheduler with nothing to do waits for the world: for a descriptor, a time or a wake-up.
//
// It is one epoll set. A socket joins it once, edge-triggered, so a wait costs no system call of
// its own. The kernel only says "look again", and never holds a pointer into a coroutine frame:
// that is why a cancelled wait can end at once.
#pragma once

#include <array>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <typeindex>
#include <utility>
#include <vector>

#include "orrery/core/unique_descriptor.hpp"
#include "orrery/core/wait_queue.hpp"

namespace orrery::detail {

// What the reactor knows of one descriptor number. It is used again by the next to have that
// number.
struct watched_descriptor {
  struct side {
    wait_queue waiters;
    bool is_exhausted = false;  // a call has found it not ready, and no edge has come since
  };

  side& operator[](readiness condition) noexcept {
    return sides[static_cast<std::size_t>(condition)];
  }

  std::array<side, 2> sides;
  int number = -1;
  std::uint64_t keeper = 0;  // the socket that keeps it in the set, or 0
  bool is_borrowed = false;  // it is in the set only for as long as somebody waits
  bool has_hung_up = false;  // the last edge has come, so nothing may be concluded from silence
};

// Something with completions of its own, such as an io_uring. A scheduler has at most one of a
// type.
class io_service {
 public:
  virtual ~io_service() = default;

  // Called at every poll, and before and after every sleep. Returns whether it woke anything.
  virtual bool poll() noexcept = 0;

  // A service that is an event loop itself does the sleeping: until it has news, or `descriptor` is
  // readable. Any other returns false.
  virtual bool sleep_until_readable(int /*descriptor*/) { return false; }
};

class reactor {
 public:
  // Returns when something has happened, or at the deadline, or sooner.
  void wait_until(time_point deadline);

  // Wakes the operations whose descriptors are ready now. Returns whether it found anything.
  bool poll();

  // The same, once each task that the last events woke has had a turn. Any more would only queue
  // behind those, and a socket is cheaper to answer on while it is still in the cache.
  void poll_after(std::size_t turns);

  // Ends wait_until(). From any thread.
  void interrupt();

  // Each of these throws std::system_error.

  // For one wait on anybody's descriptor. If that is ready already, the next poll says so.
  watched_descriptor& borrow(int descriptor);

  // For a socket, which stays in the set until it is closed. `keeper` tells it from earlier ones.
  watched_descriptor& keep(int descriptor, std::uint64_t keeper);

  // No sleep lasts while this descriptor is readable. For a service, which closes it to undo this.
  void wake_on(int descriptor);

  // The scheduler's one Service, which is made from `args` on first use.
  template <class Service, class... Args>
  Service& service(Args&&... args) {
    for (const auto& [type, made] : services_) {
      if (type == typeid(Service)) return static_cast<Service&>(*made);
    }
    open();
    auto made = std::make_unique<Service>(std::forward<Args>(args)...);
    return static_cast<Service&>(*services_.emplace_back(typeid(Service), std::move(made)).second);
  }

  // Null unless that socket is in this set.
  [[nodiscard]] watched_descriptor* find(int descriptor, std::uint64_t keeper) noexcept {
    const auto index = static_cast<std::size_t>(descriptor);
    return index < watched_.size() && watched_[index].keeper == keeper ? &watched_[index] : nullptr;
  }

  // For operation_base.
  void begin_wait() noexcept { ++waits_; }
  void end_wait(int descriptor) noexcept;

 private:
  void open();
  bool add(int descriptor, std::uint32_t events, int tag);
  watched_descriptor& record_of(int descriptor);
  void set_alarm(time_point deadline);
  bool poll_services() noexcept;
  bool take_events(bool may_sleep);
  void dispatch(int tag, std::uint32_t events);

  // A program that waits only for timers and threads sleeps here, and opens no descriptor.
  std::mutex mutex_;
  std::condition_variable interrupted_;
  bool is_interrupted_ = false;

  unique_descriptor epoll_;
  unique_descriptor doorbell_;  // an eventfd, for interrupt()
  unique_descriptor alarm_;     // a timerfd, since epoll's own timeout is in whole milliseconds
  time_point alarm_time_ = time_point::max();
  std::deque<watched_descriptor> watched_;  // by number; a deque, so that growing moves none
  std::size_t waits_ = 0;
  std::size_t turns_owed_ = 0;
  std::vector<std::pair<std::type_index, std::unique_ptr<io_service>>> services_;
};

}  // namespace orrery::detail
