// What lets when_all, race, with_timeout and shield take tasks and operations alike.
//
// A task becomes an operation that starts it, passes a cancellation on to it, and ends when it has
// ended. Everything else in this folder then deals with operations only.
#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include "orrery/core/pinned.hpp"
#include "orrery/core/promise.hpp"

namespace orrery::detail {

class task_operation_base : public operation_base {
 public:
  static constexpr bool fits_in_a_slot = false;

  [[nodiscard]] const char* label() const noexcept final { return trace::labels::task; }
  [[nodiscard]] trace::task_id task_for_trace() noexcept final;
  [[nodiscard]] frame* task_inside() noexcept final { return root_; }

 protected:
  explicit task_operation_base(frame& root) noexcept : root_(&root) {}
  task_operation_base(task_operation_base&&) noexcept = default;
  ~task_operation_base() = default;

  // Takes the task's result, and says how it really ended.
  virtual const detail::ending& keep_result(const detail::ending& how) noexcept = 0;

 private:
  class branch_task final : public task_record {
   public:
    explicit branch_task(task_operation_base& runner) noexcept
        : task_record(task_role::branch), runner_(&runner) {}

   private:
    void end(const detail::ending& how) noexcept override;
    task_record* parent() noexcept override { return runner_->owner().owning_task(); }
    task_origin origin() noexcept override { return {.operation = runner_->id()}; }

    task_operation_base* runner_;
  };

  void drive(wake why) final;
  void on_cancel(stop_reason why) noexcept final { task_->request_stop(passed_down(why)); }

  // Like a child that is awaited, the task runs as far as its first wait.
  [[nodiscard]] bool starts_when_cancelled() const noexcept final { return true; }

  frame* root_;
  pinned<branch_task> task_;
};

template <class T>
class task_operation final : public task_operation_base {
 public:
  using value_type = T;

  task_operation(task<T> work, std::source_location site)
      : task_operation_base(task_access::frame(work, site)), work_(std::move(work)) {}

  stored<T> take_value() { return std::move(*result_->unless_cancelled()); }

 private:
  const detail::ending& keep_result(const detail::ending& how) noexcept override {
    return result_.emplace(take_result(work_, how)).ending();
  }
  [[nodiscard]] bool yields_value() const noexcept override { return !std::is_void_v<T>; }

  task<T> work_;
  std::optional<result<T>> result_;
};

template <class Work>
auto as_operation(Work work, std::source_location site = {}) {
  static_assert(
      awaitable<Work>,
      "this takes tasks, operations and futures. For a task function, call it: f(), not f");
  if constexpr (an_operation<Work>) {
    return work;
  } else if constexpr (becomes_an_operation<Work>) {
    return std::move(work).into_operation();
  } else {
    return task_operation<value_of<Work>>(as_task(std::move(work), {site, "yield"}), site);
  }
}

template <class Work>
using operation_for = decltype(as_operation(std::declval<Work>()));

// An operation that is made of others. They are its branches, and live inside it.
class branching : public operation_base, private operation_owner {
 protected:
  branching() = default;
  branching(branching&& other) noexcept : operation_base(std::move(other)) {}
  ~branching() = default;

  void start_branch(operation_base& inner, stop_reason stop) {
    wait_for_parts();
    inner.start(*this, site(), stop);
  }

  // It has no effect of its own to hold back. Each branch decides for itself whether to start.
  [[nodiscard]] bool starts_when_cancelled() const noexcept final { return true; }
  [[nodiscard]] bool awaits_only_this() const noexcept override { return false; }

 private:
  placement place_for_trace() noexcept final { return {.parent = id()}; }
  task_record* owning_task() noexcept final { return owner().owning_task(); }
  slot_table* owning_set() noexcept final { return owner().owning_set(); }
};

}  // namespace orrery::detail
