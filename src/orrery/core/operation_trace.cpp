// What an operation tells the trace.
#include <algorithm>

#include "orrery/core/operation.hpp"
#include "orrery/core/scheduler_core.hpp"
#include "orrery/trace/record.hpp"

namespace orrery {
namespace {

trace::object_id id_of(detail::traced_object* object) {
  return object != nullptr ? object->id() : trace::object_id::none;
}

}  // namespace

void operation_base::trace_start(stop_reason stop) noexcept {
  // One that will never take a step must not touch its object, traced or not.
  if (stop == stop_reason::none || starts_when_cancelled()) traced_object_.share(id_of(object()));
  const detail::placement place = owner_->place_for_trace();
  trace::record(trace::operation_started{id(), trace::label_of(label()), trace::site_of(site_),
                                         place.parent, traced_object_.known(), task_for_trace(),
                                         place.set, place.slot});
}

void operation_base::trace_source() noexcept {
  trace::operation_armed armed{id(), trace::source::queue, 0};
  if (source_ == source::outside) {
    armed.on =
        source_detail_.kind == outside::kernel ? trace::source::kernel : trace::source::outside;
  }
  if (source_ == source::child) armed.on = trace::source::child;
  if (source_ == source::readiness) {
    armed.on = waits_to_write_ ? trace::source::writable : trace::source::readable;
    armed.detail = static_cast<trace::number>(source_detail_.descriptor);
  }
  trace::record(armed);
}

// The step disarmed everything. The reader keeps what it was not told of again, so start it over.
void operation_base::trace_sources_afresh() noexcept {
  trace::record(trace::operation_armed{id(), trace::source::none, 0});
  if (source_ != source::none) trace_source();
  if (timer_position_ != no_timer) trace_deadline(scheduler_->timers().deadline_of(*this));
}

void operation_base::trace_deadline(time_point deadline) noexcept {
  if (!scheduler_->is_simulated()) trace::read_clock();
  const time_point present = now();
  const duration left = std::max(deadline, present) - present;
  trace::record(trace::operation_armed{id(), trace::source::deadline,
                                       static_cast<trace::number>(left.count())});
}

void operation_base::trace_cancelling(stop_reason why, std::source_location site) noexcept {
  trace::record(trace::operation_cancelling{id(), why, trace::site_of(site)});
}

void operation_base::trace_woken() noexcept {
  trace::record(trace::operation_woken{id()});
}

void operation_base::trace_bytes(trace::direction way, std::size_t count) noexcept {
  trace::record(trace::bytes_moved{id(), way, count});
}

void operation_base::trace_end() noexcept {
  trace::operation_ended ended{id(), ending_.result(), {}};
  if (!ending_.failed()) return trace::record(ended);
  const std::string message = ending_.message();
  ended.error = message;
  trace::record(ended);
}

void operation_base::trace_dropped() noexcept {
  if (!trace::is_on()) return;
  if (ending_.failed()) {
    trace::record(trace::error_dropped{task_for_trace(), ending_.message()});
  } else if (ending_.succeeded() && yields_value()) {
    trace::record(trace::value_dropped{task_for_trace(), trace::label_of(label())});
  }
}

// The recursion is shallow: operations nest only as deep as one expression.
void operation_base::snapshot(trace::task_id owner) noexcept {
  // It began before the recording did. Its object is sure to be there only until it is served.
  if (!traced_object_.is_known() && is_active() && !is_due_) {
    const bool is_shared = source_ == source::shared_queue;
    const auto lock = is_shared ? std::unique_lock(*source_detail_.guard)
                                : std::unique_lock<std::recursive_mutex>();
    if (!is_shared || is_in_shared_queue_) traced_object_.share(id_of(object()));
  }
  trace::record(trace::snapshot_operation{
      id(), trace::label_of(label()), trace::site_of(site_), owner,
      owner_->place_for_trace().parent, traced_object_.known(), task_for_trace(), ending_.result(),
      is_active() ? cancelling_ : stop_reason::none});
  if (has_source()) trace_sources_afresh();
  for (std::size_t index = 0; operation_base* inner = branch(index); ++index) {
    if (inner->is_active()) inner->snapshot(owner);
  }
}

}  // namespace orrery
