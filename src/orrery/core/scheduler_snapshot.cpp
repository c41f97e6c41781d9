// A scheduler's description of all that it has, from which a reader can start afresh.
#include "orrery/core/scheduler_core.hpp"
#include "orrery/trace/record.hpp"

namespace orrery::detail {

object_figures scheduler_core::figures() noexcept {
  return {.stopping = stopping_ != stop_reason::none};
}

void scheduler_core::take_snapshot_if_due() noexcept {
  trace::stream* out = trace::stream::of_this_thread();
  if (out == nullptr || !out->snapshot_is_due()) return;
  const trace::object_id self = id();
  out->begin_snapshot();
  out->write(trace::snapshot_began{self, is_simulated(),
                                   static_cast<trace::number>(clock_.time_since_epoch().count())});
  snapshot(*this);
  listed_object::snapshot_all(*this);
  for (traced_object& local : objects_) local.snapshot(*this);
  for (task_record& task : tasks_) {
    if (task.state() == task_state::waiting) task.snapshot();
  }
  for (task_record* task = ready_.first(); task != nullptr; task = ready_queue::after(*task))
    task->snapshot();

  // Describing took other calls into the recorder, during which the recording may have ended.
  trace::record(trace::snapshot_ended{self});
  if (trace::stream* still = trace::stream::of_this_thread()) still->end_snapshot();
}

}  // namespace orrery::detail
