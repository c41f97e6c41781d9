// A scheduler runs tasks, one at a time, on the thread that calls run().
#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <source_location>
#include <type_traits>
#include <utility>

#include "orrery/core/promise.hpp"
#include "orrery/core/scheduler_core.hpp"

namespace orrery {

// While one exists, run() neither returns for lack of work nor reports a deadlock: another thread
// has promised to bring work. It may be moved to that thread, and may outlive the scheduler.
class [[nodiscard("the scheduler is kept alive only while this object lives")]] keep_alive {
 public:
  keep_alive() = default;

  void reset() noexcept { inbox_.reset(); }

 private:
  friend class scheduler;

  explicit keep_alive(const std::shared_ptr<detail::inbox>& kept);

  std::shared_ptr<detail::inbox> inbox_;
};

namespace detail {
scheduler_core& core_of(scheduler& whole) noexcept;
}

class scheduler final : private detail::scheduler_core {
 public:
  explicit scheduler(options chosen = {},
                     std::source_location site = std::source_location::current())
      : scheduler_core(std::move(chosen), site) {}

  // The one that is running on this thread, or null.
  static scheduler* current() noexcept {
    return static_cast<scheduler*>(detail::this_thread.scheduler);
  }

  // Runs tasks until none is left. Throws what a root task threw, or deadlock_error, once the rest
  // have been cancelled and have unwound.
  using scheduler_core::run;

  // The rest may be called from any thread.

  // Has the function called on the scheduler's thread, as a root task. False after shutdown().
  template <std::invocable Function>
  bool post(Function function, std::source_location site = std::source_location::current());

  // Cancels every wait, inside shields too. run() returns once every task has unwound.
  void shutdown(std::source_location site = std::source_location::current()) noexcept {
    shut_down(site);
  }

  orrery::keep_alive keep_alive() { return orrery::keep_alive(inbox()); }

 private:
  friend detail::scheduler_core& detail::core_of(scheduler& whole) noexcept;
};

namespace detail {

inline scheduler_core& core_of(scheduler& whole) noexcept {
  return whole;
}

void trace_refusal(task_record& task, traced_object& refuser) noexcept;

// A task with none above it. Its failure is the scheduler's.
template <class T>
class root_task final : public task_record, public recycled {
 public:
  static bool start_on(scheduler_core& where, task<T> work, std::optional<result<T>>* report,
                       std::source_location site) {
    frame& root = task_access::frame(work, site);
    auto* record = new root_task(std::move(work), report);
    record->prepare(root, where, site);
    if (where.accept(*record)) return true;
    trace_refusal(*record, where);
    record->discard();
    return false;
  }

 private:
  root_task(task<T> work, std::optional<result<T>>* report) noexcept
      : task_record(task_role::root), work_(std::move(work)), report_(report) {}

  void end(const ending& how) noexcept override {
    result<T> taken = take_result(work_, how);
    if (taken.failed()) scheduler().root_failed(*this, taken.ending());
    leave(taken.outcome());
    if (report_ != nullptr) report_->emplace(std::move(taken));
    delete this;
  }

  task<T> work_;
  std::optional<result<T>>* report_;
};

template <class Function>
task<> call_on_behalf([[maybe_unused]] on_behalf_of user, Function function) {
  if constexpr (a_task<std::invoke_result_t<Function&>>) {
    co_await at_site<std::invoke_result_t<Function&>>{std::invoke(function), user.site};
  } else {
    std::invoke(function);
  }
  co_return;
}

}  // namespace detail

template <class T>
bool task<T>::start(scheduler& where, std::source_location site) && {
  static_assert(
      std::is_void_v<T>,
      "nobody would get this task's value: use orrery::run or spawn_future instead of start");
  return detail::root_task<T>::start_on(detail::core_of(where), std::move(*this), nullptr, site);
}

template <std::invocable Function>
bool scheduler::post(Function function, std::source_location site) {
  return detail::call_on_behalf({site, "post"}, std::move(function)).start(*this, site);
}

// Runs the work on a scheduler of its own, on this thread, and gives its value or throws its
// exception. The work is a task, an operation, or a function of no arguments that returns one.
template <class Work>
auto run(Work&& work, options chosen = {},
         std::source_location site = std::source_location::current()) {
  if constexpr (std::invocable<Work&>) {
    return orrery::run(std::invoke(work), std::move(chosen), site);
  } else {
    static_assert(awaitable<Work>,
                  "run takes a task or an operation: run(my_task()), or run(with_scope(body))");
    using value = detail::value_of<Work>;
    std::optional<result<value>> report;
    {
      scheduler own(std::move(chosen), site);
      detail::root_task<value>::start_on(detail::core_of(own),
                                         detail::as_task(std::move(work), {site}), &report, site);
      own.run();
    }
    return std::move(*report).value(site);
  }
}

}  // namespace orrery
