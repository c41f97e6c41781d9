// as_result: the outcome of work as a value, for code that must go on whatever happened.
#pragma once

#include <source_location>
#include <utility>

#include "orrery/compose/wrapper.hpp"

namespace orrery {
namespace detail {

class result_logic : public wrapper_base {
 public:
  [[nodiscard]] const char* label() const noexcept final { return trace::labels::as_result; }

 protected:
  result_logic() = default;
  result_logic(result_logic&&) noexcept = default;
  ~result_logic() = default;

  template <class Op>
  using value_from = result<value_of<Op>>;

  template <class Op>
  static auto take_from(Op& inner) {
    return collect_result(inner);
  }

 private:
  void operation_ended(operation_base& /*ended*/) noexcept final { publish_success(); }
};

// Awaited directly, the task runs as a frame of the task that awaits it, as any child does.
template <class T>
class [[nodiscard("as_result does nothing until you co_await it")]] caught_task {
 public:
  using value_type = result<T>;

  caught_task(task<T> work, std::source_location site) noexcept
      : work_(std::move(work)), site_(site) {}

  auto into_operation() && { return wrap<result_logic>(std::move(work_), site_); }

  auto into_awaiter(std::source_location site) && {
    struct awaiter : child_awaiter<T> {
      using child_awaiter<T>::child_awaiter;
      result<T> await_resume() {
        const detail::ending how = task_access::frame(this->child()).ending();
        if (how.result() == outcome::cancelled) trace_cancellation_kept();
        return take_result(this->child(), how);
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
    return detail::wrap<detail::result_logic>(std::move(work), site);
  }
}

}  // namespace orrery
