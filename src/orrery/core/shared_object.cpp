#include "orrery/core/shared_object.hpp"

#include "orrery/core/scheduler_core.hpp"
#include "orrery/trace/record.hpp"

namespace orrery::detail {

std::unique_lock<std::recursive_mutex> shared_object::access() {
  std::unique_lock lock(guard());
  if (trace::is_on()) {
    // What we do under the lock comes after what its last holder did, in the trace too.
    trace::note_handover();
    traced_object::id();
  }
  return lock;
}

trace::object_id shared_object::id() noexcept {
  const std::scoped_lock lock(guard());
  return traced_object::id();
}

void shared_object::snapshot(scheduler_core& taker) noexcept {
  const std::scoped_lock lock(guard());
  trace::note_handover();
  if (is_in_trace() || taker.is_new_to_trace()) describe();
}

}  // namespace orrery::detail
