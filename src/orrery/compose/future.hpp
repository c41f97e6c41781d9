// future<T>: the way to a spawned task's result.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <source_location>
#include <string>
#include <utility>

#include "orrery/compose/task_group.hpp"
#include "orrery/core/result.hpp"
#include "orrery/core/wait_queue.hpp"

namespace orrery {
namespace detail {

// The record of a task that has a future. It lives until the task has ended and nobody is
// interested.
class future_state : public spawned_task, private job {
 public:
  // From any thread.
  void add_interest() noexcept;
  void drop_interest() noexcept;
  void ask_to_stop() noexcept;
  void let_run_on() noexcept;
  [[nodiscard]] bool has_ended() noexcept;

  // Once it has ended.
  [[nodiscard]] virtual const ending& how() const noexcept = 0;
  void mark_taken() noexcept { is_taken_ = true; }

 protected:
  future_state() = default;
  ~future_state() = default;

  // Sees to it that an exception has somewhere to go.
  void settle(const ending& ended) noexcept;
  void announce_end() noexcept;  // may free the record
  [[nodiscard]] virtual bool has_value() const noexcept = 0;

 private:
  friend class future_operation;

  void run_job() noexcept final;
  void dispose() noexcept;

  std::recursive_mutex mutex_;
  shared_wait_queue waiters_{mutex_};
  std::size_t interest_ = 1;  // the future, and each operation made from it
  bool has_ended_ = false;
  bool stop_is_sent_ = false;
  bool runs_on_ = false;  // it is not stopped when the last interest goes
  bool is_taken_ = false;
  std::shared_ptr<task_group*> heir_;
  std::unique_ptr<std::string>
      obituary_;  // of a task that failed in a scope that takes no exception
};

template <class T>
class future_state_of : public future_state {
 public:
  [[nodiscard]] const ending& how() const noexcept final { return result_->ending(); }
  result<T>& outcome() noexcept { return *result_; }

 protected:
  ~future_state_of() = default;

  std::optional<result<T>> result_;

 private:
  [[nodiscard]] bool has_value() const noexcept final {
    return !std::is_void_v<T> && result_->has_value();
  }
};

struct interest_dropper {
  void operator()(future_state* state) const noexcept { state->drop_interest(); }
};
using interest = std::unique_ptr<future_state, interest_dropper>;

// Waits until the task has ended.
class future_operation : public operation_base {
 public:
  [[nodiscard]] const char* label() const noexcept final { return trace::labels::future; }
  [[nodiscard]] trace::task_id task_for_trace() noexcept final;

 protected:
  explicit future_operation(interest state) noexcept : state_(std::move(state)) {}
  future_operation(future_operation&&) noexcept = default;
  ~future_operation() = default;

  [[nodiscard]] future_state& state() const noexcept { return *state_; }
  void observe(interest state) noexcept { state_ = std::move(state); }
  void drive(wake why) override;
  virtual void task_has_ended() noexcept = 0;

 private:
  interest state_;
};

// Ends as the task did, and takes its value.
template <class T>
class future_take : public future_operation {
 public:
  using value_type = T;

  explicit future_take(interest state) noexcept : future_operation(std::move(state)) {}

  stored<T> take_value() {
    return std::move(*static_cast<future_state_of<T>&>(state()).outcome().unless_cancelled());
  }

 protected:
  future_take(future_take&&) noexcept = default;
  ~future_take() = default;

 private:
  void task_has_ended() noexcept final {
    state().mark_taken();
    if (state().how().result() == outcome::cancelled) {
      give_way();
    } else {
      publish(state().how());
    }
  }
  [[nodiscard]] bool yields_value() const noexcept final { return !std::is_void_v<T>; }
};

[[noreturn]] void refuse_empty_future(std::source_location site);

}  // namespace detail

// The operation behind `co_await std::move(future)`.
template <class T>
class [[nodiscard]] future_result final : public detail::future_take<T> {
 public:
  using detail::future_take<T>::future_take;
};

// Succeeds when the task has ended, however it did, and gives its outcome.
class [[nodiscard("wait() does nothing until you co_await it")]] future_wait final
    : public detail::future_operation {
 public:
  using value_type = outcome;

  explicit future_wait(detail::interest state) noexcept : future_operation(std::move(state)) {}

  outcome take_value() noexcept { return state().how().result(); }

 private:
  void task_has_ended() noexcept override { publish_success(); }
};

// When the future and the last operation made from it are gone, the task is told to stop.
template <class T = void>
class [[nodiscard("dropping a future stops its task: keep it, or use spawn")]] future {
 public:
  using value_type = T;

  future() = default;
  explicit future(detail::future_state_of<T>& state) noexcept : state_(&state) {}

  // False once it has been awaited or moved from.
  explicit operator bool() const noexcept { return state_ != nullptr; }

  [[nodiscard]] bool is_ready(std::source_location site = std::source_location::current()) const {
    return state(site).has_ended();
  }

  // Any number of these can wait at once. Each may outlive the future.
  future_wait wait(std::source_location site = std::source_location::current()) const {
    state(site).add_interest();
    return future_wait(detail::interest(state_.get()));
  }

  future_result<T> into_operation(std::source_location site = {}) && {
    return future_result<T>(std::move(*this).release(site));
  }

  // For when_any and associate.
  [[nodiscard]] detail::future_state_of<T>& state(std::source_location site = {}) const {
    if (state_ == nullptr) detail::refuse_empty_future(site);
    return static_cast<detail::future_state_of<T>&>(*state_);
  }
  detail::interest release(std::source_location site = {}) && {
    if (state_ == nullptr) detail::refuse_empty_future(site);
    return std::move(state_);
  }

 private:
  detail::interest state_;
};

}  // namespace orrery
