// A count of permits and a queue for them. A semaphore is this, and a mutex is this with one
// permit.
#pragma once

#include <cstddef>
#include <source_location>
#include <string_view>

#include "orrery/core/task_mention.hpp"
#include "orrery/sync/local_object.hpp"

namespace orrery::detail {

class permits final : public local_object {
 public:
  permits(object_kind kind, std::size_t count, std::string_view name, std::source_location site);
  ~permits();

  bool try_take(std::source_location site);
  void give(std::size_t count, std::source_location site);

  // For a destructor: the same, but it can't throw.
  void give_back() noexcept;

  [[nodiscard]] std::size_t available(std::source_location site) {
    access(site);
    return available_;
  }

 private:
  friend class permit_operation;

  void take(task_mention taker) noexcept;
  void add(std::size_t count) noexcept;
  object_figures figures() noexcept override;

  wait_queue waiters_;
  std::size_t initial_;
  std::size_t available_;
  std::size_t uncollected_ = 0;  // permits held by operations whose owners have not taken them yet
  task_mention holder_;
  bool is_mutex_;
};

// Waits for a permit. One that it got and that nobody collects goes back when it is destroyed.
class permit_operation : public operation_base {
 public:
  [[nodiscard]] const char* label() const noexcept final { return is_lock_ ? "lock" : "acquire"; }
  [[nodiscard]] traced_object* object() noexcept final { return source_; }

 protected:
  explicit permit_operation(permits& wanted) noexcept
      : source_(&wanted), is_lock_(wanted.is_mutex_) {}
  permit_operation(permit_operation&&) noexcept = default;
  ~permit_operation() {
    if (has_permit_) collect().give_back();
  }

  permits& collect() noexcept {
    has_permit_ = false;
    --source_->uncollected_;
    return *source_;
  }

 private:
  friend class permits;

  void drive(wake why) final;
  void grant() noexcept;
  void snapshot(trace::task_id owner) noexcept final;

  permits* source_;
  task_mention taker_;
  bool is_lock_;
  bool has_permit_ = false;
};

}  // namespace orrery::detail
