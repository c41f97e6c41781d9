// A task that has been started: its stack of frames, what it waits for, and whether it must stop.
//
// A task runs one frame at a time. Awaiting a child pushes a frame, and returning pops one. Most
// children end without waiting, so the first few are simply called. Past those, and after any wait,
// each frame returns to the loop in resume(), so the thread's stack does not grow however deep the
// awaits go.
#pragma once

#include <cstdint>
#include <source_location>
#include <stop_token>
#include <string>
#include <utility>

#include "orrery/core/frame.hpp"
#include "orrery/core/list.hpp"
#include "orrery/core/operation.hpp"

namespace orrery::detail {

using trace::task_role;
using trace::task_state;

// What a task hangs from, for the trace.
struct task_origin {
  trace::object_id scope{};
  trace::operation_id operation{};
};

class task_record : public operation_owner, public list_link<task_record> {
 public:
  // The scheduler's side.

  // Call it before start(), or before handing the task to another thread.
  void prepare(frame& root, scheduler_core& scheduler, std::source_location site) noexcept {
    root_ = top_ = &root;
    scheduler_ = &scheduler;
    started_at_ = site;
    site_ = root.function_;
    if (trace::is_on()) id_.share(root.id());
  }

  // Makes it ready, on its scheduler's thread. With `at_once` it goes to the front of the queue.
  void start(bool at_once = false) noexcept;

  // It has come through the scheduler's inbox.
  virtual void arrive() noexcept { start(); }

  // It never will start, because its scheduler is gone or its scope is closed.
  void discard() noexcept;

  // Runs it until it waits, yields or ends.
  void resume() noexcept {
    state_ = task_state::running;
    do {
      top_->handle_.resume();
    } while (state_ == task_state::running);
    if (state_ == task_state::done) end(root_->ending());
  }

  // The running frame's side.

  // Puts the child on top. Returns true if it has ended already, so that its parent need not
  // suspend.
  bool call(frame& child) noexcept {
    frame* const parent = std::exchange(top_, &child);
    child.parent_ = parent;
    if (trace::is_on()) trace_push();
    if (nested_calls_ == most_nested_calls) return false;
    ++nested_calls_;
    child.handle_.resume();
    --nested_calls_;
    return top_ == parent;
  }

  void pop_frame() noexcept {
    if (top_->parent_ == nullptr) {
      state_ = task_state::done;
      return;
    }
    if (trace::is_on()) trace_pop();
    top_ = top_->parent_;
  }

  // Starts the operation. Returns true if the task can go on without suspending.
  template <class Op>
  [[gnu::always_inline]] bool await(Op& awaited, std::source_location site) {
    if constexpr (requires { awaited.try_at_once(); }) {
      if (!stop_requested() && this_thread.budget > 1 &&
          operation_base::succeeds_at_once(awaited, *this)) {
        --this_thread.budget;
        return true;
      }
    }
    if (!operation_base::first_step(awaited, *this, site, stop_for_next_wait())) {
      suspend_for(awaited);
      return false;
    }
    if (--this_thread.budget > 0) return true;
    let_others_run(site);
    return false;
  }

  // Call it once the task is in the ready queue.
  void yielded(std::source_location site, bool out_of_budget) noexcept {
    state_ = task_state::ready;
    site_ = site;
    if (trace::is_on()) trace_yield(out_of_budget);
  }

  // Cancellation.

  void request_stop(stop_reason why) noexcept;
  [[nodiscard]] bool stop_requested() const noexcept { return stop_ != stop_reason::none; }
  [[nodiscard]] stop_reason stop_for_next_wait() const noexcept {
    // A deadlock broke through the shields that were up then. A new shield holds.
    return stop_ == stop_reason::deadlock ? stop_reason::inherited : stop_;
  }
  std::stop_token stop_token();

  // Looking at it.

  [[nodiscard]] scheduler_core& scheduler() const noexcept { return *scheduler_; }
  [[nodiscard]] frame& root_frame() const noexcept { return *root_; }
  [[nodiscard]] frame* top_frame() const noexcept { return top_; }
  [[nodiscard]] operation_base* waiting_on() const noexcept { return waiting_on_; }
  [[nodiscard]] std::source_location started_at() const noexcept { return started_at_; }
  [[nodiscard]] task_state state() const noexcept { return state_; }
  trace::task_id id() noexcept;
  void snapshot() noexcept;

  // The task that waits for this one to end, if the structure of the program says that one does.
  [[nodiscard]] virtual task_record* parent() noexcept { return nullptr; }

 protected:
  explicit task_record(task_role role) noexcept : role_(role) {}
  ~task_record() = default;

  // The task has ended. First, while it is still the running task, take its result and destroy its
  // frame, which `how` lies in. Then call leave(). Then tell whoever waits, and free the record.
  virtual void end(const ending& how) noexcept = 0;

  void leave(outcome result) noexcept {
    if (state_ != task_state::done) return;  // it was discarded, and never came
    if (trace::is_on()) trace_end(result);
    this_thread.task = nullptr;
    unlink();
  }

  [[nodiscard]] virtual task_origin origin() noexcept { return {}; }

 private:
  friend class ready_queue;
  friend class scheduler_core;
  friend class task_picker;

  static constexpr std::uint16_t most_nested_calls = 4;

  void operation_ended(operation_base& ended) noexcept final;
  [[nodiscard]] task_record* owning_task() noexcept final { return this; }
  [[nodiscard]] bool awaits_only_this() const noexcept final { return true; }

  void suspend_for(operation_base& awaited) noexcept {
    state_ = task_state::waiting;
    waiting_on_ = &awaited;
    site_ = awaited.site();
    if (trace::is_on()) trace_wait();
    // The operation's first step may itself have stopped this task, by ending a race that it is in.
    if (stop_requested()) [[unlikely]]
      awaited.request_cancel(stop_for_next_wait());
  }
  void let_others_run(std::source_location site) noexcept;

  bool raise_stop_flag(stop_reason why) noexcept;
  void cancel_wait() noexcept;

  void trace_arrival() noexcept;
  void trace_start() noexcept;
  void trace_push() noexcept;
  void trace_pop() noexcept;
  void trace_wait() noexcept;
  void trace_yield(bool out_of_budget) noexcept;
  static void trace_end(outcome result) noexcept;

  task_record* next_ready_ = nullptr;
  frame* top_ = nullptr;
  frame* root_ = nullptr;
  operation_base* waiting_on_ = nullptr;  // set exactly while the state is `waiting`
  scheduler_core* scheduler_ = nullptr;
  std::source_location site_;  // where it last suspended
  std::source_location started_at_;
  trace::identity<trace::task_id> id_;  // the root frame's, which is destroyed before the task ends
  std::stop_source stop_source_{std::nostopstate};  // made when someone asks for a token
  task_state state_ = task_state::created;
  stop_reason stop_ = stop_reason::none;
  task_role role_;
  bool runs_at_once_ = false;
  std::uint16_t nested_calls_ = 0;
  std::uint16_t priority_ = 0;  // none, until a schedule gives it one
};

// None outside a task, and while there is no trace.
inline trace::task_id running_task_id() noexcept {
  return trace::is_on() && this_thread.task != nullptr ? this_thread.task->id()
                                                       : trace::task_id::none;
}

}  // namespace orrery::detail
