// task<T>: what a coroutine returns. It is a call that has been prepared, and has not begun.
#pragma once

#include <source_location>
#include <string_view>
#include <type_traits>
#include <utility>

#include "orrery/core/frame.hpp"
#include "orrery/core/result.hpp"

namespace orrery {

class scheduler;

template <class T>
class task;

namespace detail {

// A frame with room for what its coroutine returns.
template <class T>
class frame_of : public frame {
 public:
  template <class Value = T>
  void return_value(Value&& value) {
    static_assert(std::is_convertible_v<Value, T>,
                  "co_return gives a value that is not the T of this task<T>");
    value_.emplace(std::forward<Value>(value));
    returned();
  }
  T take_value() { return std::move(*value_); }

 private:
  std::optional<T> value_;
};

template <>
class frame_of<void> : public frame {
 public:
  void return_void() noexcept { returned(); }
  static nothing take_value() noexcept { return {}; }
};

[[noreturn]] void refuse_empty_task(std::source_location site);

// The runtime's way into a task.
struct task_access {
  template <class T>
  static task<T> make(frame_of<T>& owned) noexcept {
    return task<T>(&owned);
  }

  template <class T>
  static frame_of<T>& known_frame(const task<T>& owner) noexcept {
    return *owner.frame_;
  }

  template <class T>
  static frame_of<T>& frame(const task<T>& owner, std::source_location site = {}) {
    if (owner.frame_ == nullptr) [[unlikely]]
      refuse_empty_task(site);
    return *owner.frame_;
  }
};

}  // namespace detail

template <class T = void>
class [[nodiscard("a task does nothing until you co_await it, spawn it or start it")]] task {
  static_assert(!std::is_reference_v<T>,
                "a task can't return a reference: return a pointer or a std::reference_wrapper");

 public:
  using value_type = T;

  task() = default;
  task(task&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  task& operator=(task&& other) noexcept {
    const task replaced(std::exchange(frame_, std::exchange(other.frame_, nullptr)));
    return *this;
  }
  // Starting a task takes it away from this handle, so a frame is never destroyed while suspended.
  ~task() {
    if (frame_ != nullptr) frame_->destroy();
  }

  // False once it has been awaited, spawned, started or moved from.
  explicit operator bool() const noexcept { return frame_ != nullptr; }

  // Gives it a name for the trace and for messages, in place of its function's.
  task named(std::string_view name,
             std::source_location site = std::source_location::current()) && {
    detail::task_access::frame(*this, site).set_name(name);
    return std::move(*this);
  }

  // Starts it as a root task, from any thread. Returns false if the scheduler has shut down.
  bool start(scheduler& where, std::source_location site = std::source_location::current()) &&;

 private:
  friend struct detail::task_access;

  explicit task(detail::frame_of<T>* owned) noexcept : frame_(owned) {}

  detail::frame_of<T>* frame_ = nullptr;
};

template <class Work>
concept a_task =
    std::is_same_v<std::remove_cvref_t<Work>, task<typename std::remove_cvref_t<Work>::value_type>>;

}  // namespace orrery
