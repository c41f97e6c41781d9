#include "orrery/compose/async_scope.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "orrery/compose/borrow_check.hpp"
#include "orrery/trace/record.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery {

// The scope's tasks on one scheduler. As a job, it brings a stop request to that scheduler's
// thread.
class async_scope::group final : public detail::task_group, public detail::job {
 public:
  group(async_scope& scope, detail::scheduler_core& where, group* older) noexcept
      : scheduler(&where), next(older), scope_(&scope) {}

  detail::scheduler_core* const scheduler;
  group* const next;

  // Guarded by the scope's lock.
  bool is_active = false;  // it has tasks, and holds one association for them all
  bool stop_is_sent = false;

  void run_job() noexcept override {
    // Waits until every group has been sent the request, so that no task sees its effect first.
    scope_->access().unlock();
    stop(stop_reason::inherited);
  }

 private:
  // The task brings an association with it. The group keeps that if it has none yet.
  void receive(detail::spawned_task& task) noexcept override {
    {
      const auto lock = scope_->access();
      if (std::exchange(is_active, true)) --scope_->associations_;
      scope_->associations_changed();
    }
    if (scope_->is_stopping_) run_job();
    start(task);
  }

  void emptied() noexcept override {
    const auto lock = scope_->access();
    is_active = false;
    if (std::exchange(stop_is_sent, false)) scheduler->withdraw(*this);
    scope_->drop_association();
  }

  void task_never_came() noexcept override { scope_->drop_association(); }

  void task_failed(detail::spawned_task& task, const detail::ending& how) noexcept override {
    if (trace::is_on()) trace::record(trace::error_dropped{task.id(), how.message()});
    if (task.errors == detail::error_route::to_scope) detail::terminate_for(task.obituary(how));
    std::fputs(task.obituary(how).c_str(), stderr);
  }

  detail::traced_object& as_object() noexcept override { return *scope_; }

  async_scope* scope_;
};

async_scope::async_scope(std::string_view name, std::source_location site)
    : shared_object(detail::object_kind::async_scope, name, site) {
  enlist();
}

async_scope::async_scope(scheduler& home, std::string_view name, std::source_location site)
    : async_scope(name, site) {
  home_ = &detail::core_of(home);
}

async_scope::~async_scope() {
  if (const std::scoped_lock lock(guard()); is_used_ && !is_joined_) {
    if (trace::is_on()) {
      trace::note_handover();
      trace::record(trace::scope_abandoned{id()});
    }
    detail::contract_violation(
        fmt::format("{} was destroyed without being joined, so its tasks may still be running.\n"
                    "  First `co_await scope.join()`, or `orrery::run(scope.join())`, also on the "
                    "way out of an\n"
                    "  exception. with_scope does that for you. See lesson 05.",
                    title()));
  }
  retire();
  for (group* at = groups_; at != nullptr;) delete std::exchange(at, at->next);
}

detail::scheduler_core& async_scope::default_scheduler(std::source_location site) const {
  if (detail::this_thread.scheduler != nullptr) return *detail::this_thread.scheduler;
  if (home_ != nullptr) return *home_;
  throw usage_error(fmt::format(
      "spawn at {} does not know where to run the task: no scheduler is running on this thread.\n"
      "  Use spawn_on(scheduler, ...), or give {} a scheduler when you make it.",
      trace::place_of(site), title()));
}

void async_scope::check(detail::spawned_task& task,
                        std::span<const void* const> captured) noexcept {
  if (trace::is_on()) trace_borrows(task, captured);
}

bool async_scope::launch(detail::spawned_task& task, bool /*has_future*/) noexcept {
  // The common case takes no lock: our own tasks are running here, so the scope can't be joined.
  detail::scheduler_core& where = task.scheduler();
  group* local = where.is_current() ? find_group(where) : nullptr;
  if (local == nullptr || local->empty() || is_closed_ || is_stopping_ || where.has_shut_down())
    return admit(task, false);
  task.group = local;
  local->start(task);
  return true;
}

bool async_scope::admit(detail::spawned_task& task, bool is_associated) noexcept {
  if (const auto lock = access(); is_associated || add_association()) {
    task.group = &group_for(task.scheduler());
  }
  if (task.group != nullptr && task.scheduler().accept(task)) return true;
  trace_refusal(task,
                task.group == nullptr ? static_cast<traced_object&>(*this) : task.scheduler());
  task.discard();
  return false;
}

association async_scope::try_associate() noexcept {
  const auto lock = access();
  return association(add_association() ? this : nullptr);
}

void association::releaser::operator()(async_scope* scope) const noexcept {
  scope->drop_association();
}

void association::become_task(detail::spawned_task& task) noexcept {
  task.errors = detail::error_route::to_future;
  scope_.release()->admit(task, true);
}

void async_scope::request_stop(std::source_location site) noexcept {
  group* local = nullptr;
  {
    const auto lock = access();
    if (is_stopping_ || is_joined_) return;
    trace_stopping(stop_reason::asked, site);
    is_stopping_ = true;
    for (group* at = groups_; at != nullptr; at = at->next) {
      if (!at->is_active) continue;
      if (at->scheduler == detail::this_thread.scheduler) {
        local = at;
      } else {
        at->stop_is_sent = true;
        at->scheduler->deliver(*at);
      }
    }
  }
  if (local != nullptr) local->run_job();  // its tasks can't end while this thread is here
}

void async_scope::close(std::source_location site) noexcept {
  const auto lock = access();
  if (is_closed_) return;
  trace_closed(site);
  is_closed_ = true;
}

async_scope::group* async_scope::find_group(
    const detail::scheduler_core& scheduler) const noexcept {
  group* at = groups_;
  while (at != nullptr && at->scheduler != &scheduler) at = at->next;
  return at;
}

async_scope::group& async_scope::group_for(detail::scheduler_core& scheduler) {
  if (group* found = find_group(scheduler)) return *found;
  groups_ = new group(*this, scheduler, groups_);
  return *groups_;
}

bool async_scope::add_association() noexcept {
  if (is_closed_ || associations_ == max_associations) return false;
  is_used_ = true;
  ++associations_;
  associations_changed();
  return true;
}

void async_scope::drop_association() noexcept {
  const auto lock = access();
  --associations_;
  associations_changed();
}

// A joiner takes the lock before it returns, so whoever wakes it is done with the scope by then.
void async_scope::associations_changed() noexcept {
  joiners_.wake_if<join_operation>(
      [](const join_operation& joiner) { return joiner.is_out_of_date(); });
}

bool async_scope::has_work_beyond(const detail::scheduler_core& scheduler) const noexcept {
  const group* local = find_group(scheduler);
  return associations_ > (local != nullptr && local->is_active ? 1U : 0U);
}

detail::object_figures async_scope::figures() noexcept {
  return {.closed = is_closed_, .stopping = is_stopping_};
}

void async_scope::join_operation::drive(wake /*why*/) {
  const auto lock = scope_->access();
  if (scope_->associations_ > 0) {
    // A join that only this scheduler's tasks can end may be part of a deadlock.
    expects_outside_ = scope_->has_work_beyond(scheduler());
    arm(scope_->joiners_, expects_outside_);
    return;
  }
  scope_->is_closed_ = true;
  if (!std::exchange(scope_->is_joined_, true)) scope_->trace_ended();
  succeed();
}

bool async_scope::join_operation::is_out_of_date() const noexcept {
  return scope_->associations_ == 0 || expects_outside_ != scope_->has_work_beyond(scheduler());
}

void async_scope::join_operation::on_cancel(stop_reason /*why*/) noexcept {
  if (scheduler().is_desperate()) give_way();
}

}  // namespace orrery
