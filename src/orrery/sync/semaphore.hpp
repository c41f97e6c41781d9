// semaphore: lets a fixed number of tasks do something at once. The rest wait, in order.
#pragma once

#include <cstddef>
#include <source_location>
#include <string_view>

#include "orrery/sync/permits.hpp"

namespace orrery {

// For the tasks of one scheduler.
class semaphore {
 public:
  class [[nodiscard("acquire does nothing until you co_await it")]] acquire_operation final
      : public detail::permit_operation {
   public:
    using value_type = void;

    explicit acquire_operation(detail::permits& wanted) noexcept : permit_operation(wanted) {}

    nothing take_value() noexcept {
      collect();
      return {};
    }
  };

  explicit semaphore(std::size_t permits,
                     std::source_location site = std::source_location::current())
      : semaphore({}, permits, site) {}
  semaphore(std::string_view name, std::size_t permits,
            std::source_location site = std::source_location::current())
      : permits_(detail::object_kind::semaphore, permits, name, site) {}

  acquire_operation acquire() noexcept { return acquire_operation(permits_); }
  [[nodiscard]] bool try_acquire(std::source_location site = std::source_location::current()) {
    return permits_.try_take(site);
  }
  void release(std::size_t count = 1, std::source_location site = std::source_location::current()) {
    permits_.give(count, site);
  }

  [[nodiscard]] std::size_t available(
      std::source_location site = std::source_location::current()) const {
    return permits_.available(site);
  }

 private:
  mutable detail::permits permits_;
};

}  // namespace orrery
