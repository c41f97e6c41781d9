// What `co_await` does. There are three cases: a child task, an operation, and yield().
//
// The compiler turns `co_await x` into: unless x.await_ready(), suspend and call x.await_suspend();
// then, once resumed, x.await_resume() gives the value.
#pragma once

#include <coroutine>
#include <source_location>
#include <utility>

#include "orrery/core/operation.hpp"
#include "orrery/core/scheduler_core.hpp"
#include "orrery/core/task.hpp"

namespace orrery {

struct [[nodiscard("yield() does nothing until you co_await it")]] yielding {
  using value_type = void;
};

// Lets every other ready task have a turn first.
inline yielding yield() noexcept {
  return {};
}

namespace detail {

template <class T>
class child_awaiter {
 public:
  child_awaiter(task<T>&& child, std::source_location site) : child_(std::move(child)) {
    task_access::frame(child_, site).set_awaited_at(site);
  }

  // If the child has not ended, the loop in task_record::resume() finds it on top, and later us.
  [[nodiscard]] bool await_ready() const noexcept {
    return this_thread.task->call(task_access::known_frame(child_));
  }
  static void await_suspend(std::coroutine_handle<> /*parent*/) noexcept {}

  T await_resume() {
    frame_of<T>& ended = task_access::known_frame(child_);
    if (!ended.ending().succeeded()) [[unlikely]]
      ended.rethrow();
    return static_cast<T>(ended.take_value());
  }

 protected:
  task<T>& child() noexcept { return child_; }

 private:
  task<T> child_;
};

// `Op` is a reference where the operation already lies in the frame, as a temporary or a local.
template <class Op>
class operation_awaiter {
 public:
  operation_awaiter(Op&& awaited, std::source_location site) noexcept
      : awaited_(std::forward<Op>(awaited)), site_(site) {}

  [[gnu::always_inline]] bool await_ready() { return this_thread.task->await(awaited_, site_); }
  static void await_suspend(std::coroutine_handle<> /*waiter*/) noexcept {}
  value_of<Op> await_resume() { return collect(awaited_, site_); }

 private:
  Op awaited_;
  std::source_location site_;
};

class yield_awaiter {
 public:
  explicit yield_awaiter(std::source_location site) noexcept : site_(site) {}

  static bool await_ready() noexcept { return false; }
  void await_suspend(std::coroutine_handle<> /*yielder*/) const noexcept {
    task_record& yielder = *this_thread.task;
    this_thread.scheduler->ready().push_back(yielder);
    yielder.yielded(site_, false);
  }
  void await_resume() const {
    if (this_thread.task->stop_requested()) [[unlikely]]
      throw_cancelled(site_);
  }

 private:
  std::source_location site_;
};

struct final_awaiter {
  static bool await_ready() noexcept { return false; }
  static void await_suspend(std::coroutine_handle<> /*ended*/) noexcept {
    this_thread.task->pop_frame();
  }
  static void await_resume() noexcept {}
};

// A future is not an operation, but gives itself up to become one.
template <class Work>
concept becomes_an_operation =
    requires(std::remove_cvref_t<Work> work) { std::move(work).into_operation(); };

}  // namespace detail

// Anything that a task can co_await.
template <class Work>
concept awaitable = a_task<Work> || an_operation<Work> || detail::becomes_an_operation<Work> ||
                    std::is_same_v<std::remove_cvref_t<Work>, yielding>;

}  // namespace orrery
