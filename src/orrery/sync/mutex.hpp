// mutex: keeps other tasks out of a stretch of code that has a wait in it.
//
// Code between two waits needs no lock, since no other task of the scheduler can run there.
#pragma once

#include <memory>
#include <source_location>
#include <string_view>

#include "orrery/sync/permits.hpp"

namespace orrery {

// For the tasks of one scheduler. They get it in the order they asked. It is not recursive.
class mutex {
 public:
  // Holds the mutex until it is destroyed.
  class [[nodiscard("the mutex is unlocked at once if you don't keep its guard")]] guard {
   public:
    guard() = default;

    explicit operator bool() const noexcept { return held_ != nullptr; }
    void unlock() noexcept { held_.reset(); }

   private:
    friend class mutex;

    struct unlocker {
      void operator()(detail::permits* held) const noexcept { held->give_back(); }
    };

    explicit guard(detail::permits* held) noexcept : held_(held) {}

    std::unique_ptr<detail::permits, unlocker> held_;
  };

  class [[nodiscard("lock does nothing until you co_await it")]] lock_operation final
      : public detail::permit_operation {
   public:
    using value_type = guard;

    explicit lock_operation(detail::permits& wanted) noexcept : permit_operation(wanted) {}

    guard take_value() noexcept { return guard(&collect()); }
  };

  // Not explicit, so that `{}` makes one in an array or a struct.
  mutex(std::source_location site = std::source_location::current()) : mutex({}, site) {}
  explicit mutex(std::string_view name, std::source_location site = std::source_location::current())
      : permits_(detail::object_kind::mutex, 1, name, site) {}

  lock_operation lock() noexcept { return lock_operation(permits_); }

  // The guard is empty if the mutex is held.
  guard try_lock(std::source_location site = std::source_location::current()) {
    return guard(permits_.try_take(site) ? &permits_ : nullptr);
  }

 private:
  detail::permits permits_;
};

}  // namespace orrery
