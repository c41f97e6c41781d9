#include "orrery/sync/event.hpp"

#include "orrery/trace/record.hpp"

namespace orrery {

event::event(std::string_view name, std::source_location site)
    : local_object(detail::object_kind::event, name, site) {
  enlist();
}

event::~event() {
  retire();
  check_no_waiters(waiters_);
}

void event::change(bool to, std::source_location site) {
  access(site);
  if (is_set_ == to) return;
  is_set_ = to;
  if (trace::is_on()) trace::record(trace::event_changed{id(), to});
  if (to) waiters_.wake_all();
}

}  // namespace orrery
