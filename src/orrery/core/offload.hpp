// Runs a blocking or long function on a pool thread, while the scheduler goes on with other tasks.
#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <stop_token>
#include <type_traits>
#include <utility>

#include "orrery/core/operation.hpp"
#include "orrery/core/task.hpp"
#include "orrery/core/thread_pool.hpp"

namespace orrery {
namespace detail {

class offload_base : public operation_base, private pool_work {
 public:
  // Only waiting can end a function that is running, and a set's destructor must not have to.
  static constexpr bool fits_in_a_slot = false;

  [[nodiscard]] const char* label() const noexcept final { return trace::labels::offload; }

 protected:
  offload_base(thread_pool& pool, bool wants_token) noexcept
      : pool_(&pool), wants_token_(wants_token) {}
  offload_base(offload_base&&) noexcept = default;
  ~offload_base() = default;

  virtual void call(std::stop_token token) = 0;

 private:
  void drive(wake why) final;
  void on_cancel(stop_reason why) noexcept final;
  void do_work() noexcept final;
  void finish_work() noexcept final { wake_from_outside(); }

  thread_pool* pool_;
  bool wants_token_;
  std::stop_source stop_{std::nostopstate};
  detail::ending thrown_;  // the worker's, until it wakes the operation
};

template <class Function>
auto call_with_token_if_taken(Function& function, [[maybe_unused]] std::stop_token token) {
  if constexpr (std::invocable<Function&, std::stop_token>) {
    return std::invoke(function, std::move(token));
  } else {
    return std::invoke(function);
  }
}

}  // namespace detail

template <class Function>
class [[nodiscard("offload does nothing until you co_await it")]] offloaded final
    : public detail::offload_base {
 public:
  using value_type = decltype(detail::call_with_token_if_taken(std::declval<Function&>(), {}));
  static_assert(
      !a_task<value_type>,
      "offload takes an ordinary function. To run a task on another thread, use spawn_on");

  offloaded(thread_pool& pool, Function function)
      : offload_base(pool, std::invocable<Function&, std::stop_token>),
        function_(std::move(function)) {}

  stored<value_type> take_value() { return std::move(*value_); }

 private:
  void call(std::stop_token token) override {
    if constexpr (std::is_void_v<value_type>) {
      detail::call_with_token_if_taken(function_, std::move(token));
      value_.emplace();
    } else {
      value_.emplace(detail::call_with_token_if_taken(function_, std::move(token)));
    }
  }
  [[nodiscard]] bool yields_value() const noexcept override { return !std::is_void_v<value_type>; }

  Function function_;
  std::optional<stored<value_type>> value_;
};

// Cancelled before it starts, the function never runs. Once running it is waited for, and is told
// through its std::stop_token parameter, if it has one. It may then throw `cancelled`, as a task
// does.
template <class Function>
  requires(std::invocable<Function&> || std::invocable<Function&, std::stop_token>)
offloaded<Function> offload(thread_pool& pool, Function function) {
  return {pool, std::move(function)};
}

template <class Function>
auto offload(Function function) {
  static_assert(std::invocable<Function&> || std::invocable<Function&, std::stop_token>,
                "offload takes a function to call later, not the result of a call: offload([=] { "
                "return f(x); })");
  return offload(thread_pool::shared(), std::move(function));
}

}  // namespace orrery
