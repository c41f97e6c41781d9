// as_result: the outcome of work as a value, for code that must go on whatever happened.
#pragma once

#include <cstddef>
#include <source_location>
#include <utility>

#include "orrery/compose/wrapper.hpp"

namespace orrery {
namespace detail {

template <class Op>
class [[nodiscard("as_result does nothing until you co_await it")]] caught_operation final
    : public wrapper_base {
 public:
  using value_type = result<value_of<Op>>;
  static constexpr bool fits_in_a_slot = Op::fits_in_a_slot;

  explicit caught_operation(Op inner) : inner_(std::move(inner)) {}

  [[nodiscard]] const char* label() const noexcept override { return trace::labels::as_result; }
  operation_base* branch(std::size_t index) noexcept override {
    return index == 0 ? &inner_ : nullptr;
  }
  value_type take_value() { return collect_result(inner_); }
  void take_ownership() { inner_.take_ownership(); }

  template <class Target>
    requires requires(Op& inner, Target& target) { inner.hand_back(target); }
  void hand_back(Target& target) {
    inner_.hand_back(target);
  }

  template <class Target>
    requires requires(Op& inner, Target& target) { inner.hand_back(target); }
  void check_target(const Target& target) {
    inner_.check_target(target);
  }

 private:
  void operation_ended(operation_base& /*ended*/) noexcept override { publish_success(); }
  [[nodiscard]] bool yields_value() const noexcept override { return true; }

  Op inner_;
};

// Awaited directly, the task runs as a frame of the task that awaits it, as any child does.
template <class T>
class [[nodiscard("as_result does nothing until you co_await it")]] caught_task {
 public:
  using value_type = result<T>;

  caught_task(task<T> work, std::source_location site) noexcept
      : work_(std::move(work)), site_(site) {}

  auto into_operation() && { return caught_operation(as_operation(std::move(work_), site_)); }

  auto into_awaiter(std::source_location site) && {
    struct awaiter : child_awaiter<T> {
      using child_awaiter<T>::child_awaiter;
      result<T> await_resume() {
        return take_result(this->child(),
                           detail::ending(task_access::frame(this->child()).ending()));
      }
    };
    return awaiter(std::move(work_), site);
  }

 private:
  task<T> work_;
  std::source_location site_;
};

}  // namespace detail

// Awaiting this never throws, not even `cancelled`: it gives a result<T>. A stop request stays in
// force all the same, so the task's next wait throws.
template <class Work>
auto as_result(Work work, std::source_location site = std::source_location::current()) {
  if constexpr (a_task<Work>) {
    return detail::caught_task<detail::value_of<Work>>(std::move(work), site);
  } else {
    return detail::caught_operation(detail::as_operation(std::move(work), site));
  }
}

}  // namespace orrery
