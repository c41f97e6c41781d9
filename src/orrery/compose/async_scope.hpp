// async_scope: a scope that is an object of its own, for work that starts outside any task.
//
// Unlike with_scope it does not join itself, and any thread may use it. It counts associations: one
// for each scheduler that has tasks of it, one for each task on its way to a scheduler, and one for
// each `association`. Only a change in that count takes the lock.
#pragma once

#include <atomic>
#include <cstddef>
#include <limits>
#include <memory>
#include <source_location>
#include <span>
#include <string_view>
#include <utility>

#include "orrery/compose/branch.hpp"
#include "orrery/compose/spawner.hpp"
#include "orrery/core/shared_object.hpp"

namespace orrery {

class async_scope;

namespace detail {

// As the first parameter of spawn_on, it carries the line of the call.
struct scheduler_at {
  scheduler_at(scheduler& target,
               std::source_location site = std::source_location::current()) noexcept
      : request{.where = &core_of(target), .site = site} {}

  spawn_request request;
};

// Adds the two members that name a scheduler.
template <class Scope>
class spawner_anywhere : public spawner<Scope> {
 public:
  template <class... Given>
  bool spawn_on(scheduler_at where, Given&&... given) {
    return this->template spawn_as<false>(where.request, std::forward<Given>(given)...);
  }

  template <class... Given>
  auto spawn_future_on(scheduler_at where, Given&&... given) {
    return this->template spawn_as<true>(where.request, std::forward<Given>(given)...);
  }
};

template <class T>
class associated;

}  // namespace detail

// While one is held, the scope's join waits.
class [[nodiscard]] association {
 public:
  association() = default;

  // False if the scope refused it.
  explicit operator bool() const noexcept { return scope_ != nullptr; }
  void reset() noexcept { scope_.reset(); }

 private:
  friend class async_scope;
  template <class T>
  friend class detail::associated;

  struct releaser {
    void operator()(async_scope* scope) const noexcept;
  };

  explicit association(async_scope* scope) noexcept : scope_(scope) {}

  // Starts a task in the scope, also if the scope has been closed since the association was made.
  void become_task(detail::spawned_task& task) noexcept;

  std::unique_ptr<async_scope, releaser> scope_;
};

class async_scope final : public detail::spawner_anywhere<async_scope>,
                          private detail::shared_object {
 public:
  class token;
  class join_operation;

  // A spawn is refused while the scope holds this many associations.
  static constexpr std::size_t max_associations = std::numeric_limits<std::size_t>::max() / 2;

  explicit async_scope(std::string_view name = {},
                       std::source_location site = std::source_location::current());

  // `home` is where spawn puts a task when it is called from outside any scheduler.
  explicit async_scope(scheduler& home, std::string_view name = {},
                       std::source_location site = std::source_location::current());

  // It must have been joined, unless it was never used.
  ~async_scope();

  // Waits until no association is left. It cancels nothing, and still waits if it is cancelled.
  join_operation join() noexcept;

  // Tells every task to stop, and any that are spawned later.
  void request_stop(std::source_location site = std::source_location::current()) noexcept;

  // Refuses every later spawn. Tasks that are inside go on.
  void close(std::source_location site = std::source_location::current()) noexcept;

  token get_token() noexcept;

 private:
  friend class detail::spawner<async_scope>;
  friend class association;
  class group;

  detail::scheduler_core& default_scheduler(std::source_location site) const;
  static void check(detail::spawned_task& task, std::span<const void* const> captured) noexcept;
  bool launch(detail::spawned_task& task, bool has_future) noexcept;
  bool admit(detail::spawned_task& task, bool is_associated) noexcept;
  association try_associate() noexcept;

  group* find_group(const detail::scheduler_core& scheduler) const noexcept;
  group& group_for(detail::scheduler_core& scheduler);
  bool add_association() noexcept;
  void drop_association() noexcept;
  void associations_changed() noexcept;
  [[nodiscard]] bool has_work_beyond(const detail::scheduler_core& scheduler) const noexcept;
  detail::object_figures figures() noexcept override;

  detail::scheduler_core* home_ = nullptr;
  std::atomic<group*> groups_{nullptr};  // only ever added to, so it is read without the lock
  std::atomic<bool> is_closed_{false};
  std::atomic<bool> is_stopping_{false};
  shared_wait_queue joiners_{guard()};
  std::size_t associations_ = 0;

  bool is_used_ = false;
  bool is_joined_ = false;
};

class [[nodiscard(
    "join() does nothing until you co_await it, or give it to orrery::run")]] async_scope::
    join_operation final : public operation<> {
 public:
  static constexpr bool fits_in_a_slot = false;

  explicit join_operation(async_scope& joined) noexcept : scope_(&joined) {}

  [[nodiscard]] const char* label() const noexcept override { return trace::labels::join; }
  [[nodiscard]] detail::traced_object* object() noexcept override { return scope_; }

 private:
  friend class async_scope;

  void drive(wake why) override;
  void on_cancel(stop_reason why) noexcept override;
  [[nodiscard]] bool starts_when_cancelled() const noexcept override { return true; }
  [[nodiscard]] bool is_out_of_date() const noexcept;

  async_scope* scope_;
  bool expects_outside_ = false;  // what it was armed with; guarded by the scope's lock
};

namespace detail {

// Work that runs as a task of the scope once it is awaited, and holds an association until then.
template <class T>
class [[nodiscard("associate does nothing until you co_await it")]] associated final
    : public future_take<T> {
 public:
  static constexpr bool fits_in_a_slot = false;

  associated(association held, task<T> given, std::source_location site)
      : future_take<T>(nullptr), held_(std::move(held)), work_(std::move(given)) {
    task_access::frame(work_, site);
    if (!held_) work_ = {};
  }

 private:
  void drive(wake why) override {
    if (why == wake::start && !held_) {
      this->give_way();
      return;
    }
    if (why == wake::start) {
      frame& root = task_access::frame(work_);
      auto* record = spawned<future_state_of<T>, work<task<T>>>::make(
          this->scheduler().allocator(), this->site(), std::move(work_));
      this->observe(interest(record));
      record->prepare(root, this->scheduler(), this->site());
      held_.become_task(*record);
    }
    future_take<T>::drive(why);
  }

  void on_cancel(stop_reason /*why*/) noexcept override { this->state().ask_to_stop(); }
  [[nodiscard]] bool starts_when_cancelled() const noexcept override { return true; }

  association held_;
  task<T> work_;
};

}  // namespace detail

// The scope without its rule that an exception ends the program. It is a pointer: copy it freely.
class async_scope::token : public detail::spawner_anywhere<token> {
 public:
  // Empty if the scope is closed or joined.
  association try_associate() const noexcept { return scope_->try_associate(); }

  // Ties work to the scope from now on: join waits for it, and request_stop reaches it. Awaiting
  // the result runs the work and gives its outcome, or ends as cancelled if the scope refused it.
  template <awaitable Work>
  auto associate(Work work, std::source_location site = std::source_location::current()) const {
    return detail::associated<detail::value_of<Work>>(
        try_associate(), detail::work<Work>(site, std::move(work)).task, site);
  }

 private:
  friend class async_scope;
  friend class detail::spawner<token>;

  explicit token(async_scope& scope) noexcept : scope_(&scope) {}

  [[nodiscard]] detail::scheduler_core& default_scheduler(std::source_location site) const {
    return scope_->default_scheduler(site);
  }
  static void check(detail::spawned_task& task, std::span<const void* const> captured) noexcept {
    async_scope::check(task, captured);
  }
  bool launch(detail::spawned_task& task, bool has_future) noexcept {
    task.errors = detail::error_route::to_future;
    return scope_->launch(task, has_future);
  }

  async_scope* scope_;
};

inline async_scope::join_operation async_scope::join() noexcept {
  return join_operation(*this);
}

inline async_scope::token async_scope::get_token() noexcept {
  return token(*this);
}

}  // namespace orrery
