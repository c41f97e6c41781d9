#include "orrery/compose/scope.hpp"

#include <fmt/format.h>

#include "orrery/trace/record.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery {

scope::scope(detail::scope_operation& opener, std::string_view name, std::source_location site)
    : task_group(opener.owner().owning_task()),
      traced_object(detail::object_kind::scope, name, site),
      opener_(&opener),
      scheduler_(&opener.scheduler()) {}

void scope::request_stop(std::source_location site) {
  check_scheduler("request_stop", site);
  if (!is_joined_) stop_all(stop_reason::asked, site);
}

void scope::stop_all(stop_reason why, std::source_location site) noexcept {
  const bool is_news = !is_stopping();
  if (is_news) trace_stopping(detail::pierces_shields(why) ? stop_reason::inherited : why, site);
  if (is_news || detail::pierces_shields(why)) stop(detail::passed_down(why));
}

void scope::turn_away(detail::spawned_task& task) noexcept {
  was_cut_short_ = true;
  trace_refusal(task, *scheduler_);
  task.discard();
}

void scope::task_failed(detail::spawned_task& task, const detail::ending& how) noexcept {
  inherit_failure(trace::is_on() ? task.id() : trace::task_id::none, how);
}

void scope::inherit_failure(trace::task_id from, const detail::ending& how) noexcept {
  if (!failure_.failed()) {
    failure_ = how;
    if (!is_joined_) stop_all(stop_reason::failure, {});
  } else if (trace::is_on()) {
    trace::record(trace::error_dropped{from, how.message()});
  }
}

std::shared_ptr<detail::task_group*> scope::heir() {
  if (!heir_) heir_ = std::make_shared<task_group*>(static_cast<task_group*>(this));
  return heir_;
}

void scope::emptied() noexcept {
  is_joined_ = true;
  while (!made_.empty()) made_.pop_back();  // newest first, as locals are
  if (heir_) *heir_ = nullptr;
  traced_object::unlink();
  trace_ended();
  opener_->joined();
}

detail::object_figures scope::figures() noexcept {
  return {.holder = waiting_task()->id(), .stopping = is_stopping()};
}

void scope::refuse_other_thread(const char* action, std::source_location site) const {
  throw usage_error(
      fmt::format("{}{} was called on {} from outside its scheduler.\n"
                  "  A with_scope belongs to one scheduler. From another thread, use an "
                  "async_scope, or scheduler.post.",
                  action, site.line() != 0 ? " at " + trace::place_of(site) : "", title()));
}

namespace detail {

orrery::scope& scope_operation::opened() {
  return scope_ ? *scope_ : scope_.emplace(*this, name_, made_at_);
}

void scope_operation::drive(wake /*why*/) {
  orrery::scope& inside = opened();
  scheduler().adopt(inside);
  wait_for_parts();
  try {
    body_task_.emplace(*this).prepare(call_body(inside), scheduler(), site());
  } catch (...) {
    // The body is an ordinary function that threw before it made a task, perhaps after some spawns.
    detail::ending thrown;
    thrown.fail(std::current_exception());
    inside.inherit_failure({}, thrown);
    if (inside.empty()) inside.emptied();
    return;
  }
  body_task_->group = &inside;
  inside.start(*body_task_, owner().awaits_only_this());
}

void scope_operation::on_cancel(stop_reason why) noexcept {
  scope_->stop_all(passed_down(why), {});
}

void scope_operation::body_task::end(const detail::ending& how) noexcept {
  const detail::ending& kept = opener_->keep_result(how);
  opener_->body_succeeded_ = kept.succeeded();
  report(kept);
  leave(kept.result());
  leave_group([] {});
}

void scope_operation::joined() noexcept {
  // The scope absorbs a stop of its own. One from outside goes on up, if it cut any work short.
  const bool passes_stop_on = cancel_reason() != stop_reason::none && scope_->was_cut_short_;
  const bool has_value = body_succeeded_ && yields_value();
  if (!scope_->failure_.failed() && !passes_stop_on && (has_value || !yields_value())) {
    publish_success();
    return;
  }
  if (has_value && trace::is_on()) trace::record(trace::value_dropped{body_task_->id(), {}});
  if (scope_->failure_.failed()) {
    publish(scope_->failure_);
  } else {
    give_way();
  }
}

}  // namespace detail
}  // namespace orrery
