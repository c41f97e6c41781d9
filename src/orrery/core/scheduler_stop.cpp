// Stopping: one task, or all of them after a failure, a deadlock or shutdown().
#include <fmt/format.h>

#include "orrery/core/scheduler_core.hpp"
#include "orrery/trace/record.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery::detail {
namespace {

// The recursion is shallow: operations nest only as deep as one expression.
std::string describe_wait(operation_base& awaited) {
  if (const frame* task = awaited.task_inside()) return task->name();
  std::string text = awaited.label();
  if (const traced_object* object = awaited.object())
    return fmt::format("{} on {}", text, object->title());
  constexpr std::size_t most_named = 4;
  std::size_t named = 0;
  for (std::size_t index = 0; operation_base* inner = awaited.branch(index); ++index) {
    if (!inner->is_active() || ++named > most_named) continue;
    text += fmt::format("{} {}", named == 1 ? " of" : ",", describe_wait(*inner));
  }
  return named > most_named ? fmt::format("{} and {} more", text, named - most_named) : text;
}

}  // namespace

// Cancelling a wait on a scope stops more tasks, whose waits may be on scopes again. They queue up
// here and are not cancelled by recursion, so scopes can nest to any depth.
void scheduler_core::cancel_wait_of(task_record& task) noexcept {
  to_cancel_.push_back(&task);
  if (to_cancel_.size() > 1) return;
  // NOLINTNEXTLINE(modernize-loop-convert): the vector grows as we go
  for (std::size_t index = 0; index < to_cancel_.size(); ++index) to_cancel_[index]->cancel_wait();
  to_cancel_.clear();
}

void scheduler_core::root_failed(task_record& root, const ending& how) noexcept {
  if (failure_.failed()) {
    // An exception that was waiting in a future may be the very cause of a deadlock.
    if (std::exchange(is_reporting_deadlock_, false)) {
      failure_.fail(std::make_exception_ptr(
          deadlock_error(fmt::format("{}\n  This exception came to light as the tasks unwound: {}",
                                     failure_.message(), how.message()))));
    }
    if (trace::is_on()) trace::record(trace::error_dropped{root.id(), how.message()});
    return;
  }
  failure_ = how;
  if (stopping_ == stop_reason::none) stop_tasks(stop_reason::failure, {});
}

void scheduler_core::shut_down(std::source_location site) noexcept {
  inbox_->ask_for_shutdown();
  if (is_current()) stop_tasks(stop_reason::shutdown, site);
}

void scheduler_core::stop_tasks(stop_reason why, std::source_location site) noexcept {
  if (stopping_ == stop_reason::shutdown && why == stop_reason::shutdown) return;
  trace_stopping(why, site);
  if (stopping_ != stop_reason::shutdown)
    stopping_ = why == stop_reason::shutdown ? why : stop_reason::failure;

  if (why == stop_reason::failure) {
    // An ordinary request: it goes down from the top, and shields hold.
    for (task_record& task : tasks_) {
      if (task.parent() == nullptr) task.request_stop(why);
    }
    return;
  }
  // Every wait ends before any task resumes, so no task unwinds while a service still works for it.
  for (task_record& task : tasks_) task.raise_stop_flag(why);
  for (task_record& task : tasks_) task.cancel_wait();
}

void scheduler_core::break_deadlock() {
  const std::string report = deadlock_report();
  if (!is_reporting_deadlock_) trace::note_deadlock();
  if (!failure_.failed()) {
    failure_.fail(std::make_exception_ptr(deadlock_error("orrery: " + report)));
    is_reporting_deadlock_ = true;
  }
  for (const bool desperate : {false, true}) {
    is_desperate_ = desperate;
    stop_tasks(stop_reason::deadlock, {});
    is_desperate_ = false;
    if (!ready_.empty() || !jobs_.empty() || !timers_.empty() || outside_waits_ > 0 ||
        inbox_->has_mail())
      return;
  }
  contract_violation(report + "\n  None of these waits gives way when it is cancelled.");
}

std::string scheduler_core::deadlock_report() {
  constexpr std::size_t most_listed = 20;
  std::string report = "deadlock: every task is waiting, and nothing can wake any of them.";
  std::size_t count = 0;
  for (task_record& task : tasks_) {
    if (++count > most_listed) continue;
    operation_base& awaited = *task.waiting_on();
    const bool is_in_child = task.top_frame() != &task.root_frame();
    report += fmt::format("\n  {}{} waits at {}: {}", task.root_frame().name(),
                          is_in_child ? fmt::format(", in {},", task.top_frame()->name()) : "",
                          trace::place_of(awaited.site()), describe_wait(awaited));
  }
  if (count > most_listed)
    report += fmt::format("\n  and {} more tasks wait too", count - most_listed);
  if (report.find("receive on ") != std::string::npos) {
    report += "\n  A receive waits until an item comes, or the channel is closed.";
  }
  return report +
         "\n  If another thread is meant to wake one, hold a keep_alive() meanwhile. See lesson "
         "09.";
}

}  // namespace orrery::detail
