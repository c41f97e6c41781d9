// An object that any thread may use, under its lock.
#pragma once

#include <memory>
#include <mutex>

#include "orrery/core/traced_object.hpp"

namespace orrery::detail {

class shared_object : public listed_object {
 public:
  trace::object_id id() noexcept final;
  void snapshot(scheduler_core& taker) noexcept override;

 protected:
  using listed_object::listed_object;
  ~shared_object() = default;

  [[nodiscard]] std::unique_lock<std::recursive_mutex> access();
  std::recursive_mutex& guard() noexcept { return *mutex_; }

  // A waiter that has been served may still take the lock, to learn that, after the object is gone.
  [[nodiscard]] std::shared_ptr<const void> keep_guard() const noexcept { return mutex_; }

 private:
  // Recursive, because tracing an event under the lock asks for id(), which may be called without
  // it.
  std::shared_ptr<std::recursive_mutex> mutex_ = std::make_shared<std::recursive_mutex>();
};

}  // namespace orrery::detail
