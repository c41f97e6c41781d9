#include "orrery/core/scheduler.hpp"

#include "orrery/trace/record.hpp"

namespace orrery {

// Copies share one count in the inbox, which the last of them gives back.
keep_alive::keep_alive(const std::shared_ptr<detail::inbox>& kept) {
  kept->add_keeper();
  inbox_.reset(kept.get(), [kept](detail::inbox* /*same*/) { kept->remove_keeper(); });
}

void detail::trace_refusal(task_record& task, traced_object& refuser) noexcept {
  if (trace::is_on())
    trace::record(trace::spawn_refused{task.id(), refuser.id(), trace::site_of(task.started_at())});
}

}  // namespace orrery
