// The tasks that one scope has on one scheduler. This is the part that both kinds of scope share.
//
// A with_scope has one group. An async_scope has one for each scheduler that it spawns onto, so
// that starting, ending and stopping its tasks takes no lock.
#pragma once

#include <memory>
#include <memory_resource>
#include <source_location>
#include <span>
#include <string>

#include "orrery/core/list.hpp"
#include "orrery/core/task_record.hpp"
#include "orrery/core/traced_object.hpp"

namespace orrery::detail {

class task_group;

// Where a task's exception goes.
enum class error_route : std::uint8_t { to_scope, to_future };

// A task in a scope. Its record was allocated by the spawn, and frees itself.
class spawned_task : public task_record, public list_link<task_group> {
 public:
  // Set by the spawn, before the task starts.
  task_group* group = nullptr;
  error_route errors = error_route::to_scope;

  void arrive() noexcept override;

  // Names the task, its spawn, its scope and its exception. Call it while the frame is still there.
  [[nodiscard]] std::string obituary(const ending& how);

  // For a spawn that throws before the task is given to its scope.
  virtual void destroy() noexcept = 0;

 protected:
  explicit spawned_task(task_role role = task_role::child) noexcept : task_record(role) {}
  ~spawned_task() = default;

  task_record* parent() noexcept final;
  task_origin origin() noexcept final;

  // Tells the scope, if the task did not succeed.
  void report(const ending& how) noexcept {
    if (!how.succeeded() && group != nullptr) report_trouble(how);
  }
  void report_trouble(const ending& how) noexcept;

  // The last thing that end() does. `release` may free the record, and must come first: once
  // the scope has heard, its join may return and the allocator may go.
  template <class Release>
  void leave_group(Release release) noexcept;
};

// An exception has come out of a task of an async_scope.
[[noreturn]] void terminate_for(const std::string& obituary) noexcept;

class task_group {
 public:
  // On the group's scheduler: puts the task in the group, and makes it ready.
  void start(spawned_task& task, bool at_once = false) noexcept {
    tasks_.push_back(task);
    task.start(at_once);
    if (is_stopping()) task.request_stop(stop_reason::inherited);
  }

  // Tells every task to stop, in the order they were spawned, and any that come later.
  void stop(stop_reason why) noexcept;

  [[nodiscard]] bool empty() const noexcept { return tasks_.empty(); }
  [[nodiscard]] bool is_stopping() const noexcept { return stopping_ != stop_reason::none; }

  // A task has come from its spawn, through the inbox if that was on another thread.
  virtual void receive(spawned_task& task) noexcept { start(task); }

  // The task is still the running one.
  virtual void task_failed(spawned_task& task, const ending& how) noexcept = 0;
  virtual void task_cancelled() noexcept {}

  // The group may be destroyed before either of these returns.
  virtual void emptied() noexcept = 0;
  virtual void task_never_came() noexcept {}

  [[nodiscard]] virtual traced_object& as_object() noexcept = 0;

  // The task that awaits the with_scope. An async_scope has none.
  [[nodiscard]] task_record* waiting_task() const noexcept { return waiting_task_; }

  // Where a future that is dropped can still bring its task's exception, for as long as the pointer
  // inside is not null. Empty if this kind of scope takes none.
  [[nodiscard]] virtual std::shared_ptr<task_group*> heir() { return nullptr; }
  virtual void inherit_failure(trace::task_id /*from*/, const ending& /*how*/) noexcept {}

 protected:
  explicit task_group(task_record* waiting = nullptr) noexcept : waiting_task_(waiting) {}
  ~task_group() = default;

 private:
  list<spawned_task, task_group> tasks_;
  task_record* waiting_task_;
  stop_reason stopping_ = stop_reason::none;
};

template <class Release>
void spawned_task::leave_group(Release release) noexcept {
  task_group* const home = group;
  const bool had_started = list_link<task_group>::is_linked();
  if (had_started) list_link<task_group>::unlink();
  release();
  if (home == nullptr) return;
  if (!had_started) {
    home->task_never_came();
  } else if (home->empty()) {
    home->emptied();
  }
}

}  // namespace orrery::detail
