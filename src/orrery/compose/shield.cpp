#include "orrery/compose/shield.hpp"

#include "orrery/trace/record.hpp"

namespace orrery::detail {
namespace {

// An operation that is abandoned is about to be destroyed, so there is nothing left to protect.
bool gets_through(stop_reason why) noexcept {
  return pierces_shields(why) || why == stop_reason::abandoned;
}

}  // namespace

void shield_logic::drive(wake /*why*/) {
  start_branch(wrapped(), gets_through(cancel_reason()) ? cancel_reason() : stop_reason::none);
}

void shield_logic::on_cancel(stop_reason why) noexcept {
  if (gets_through(why)) {
    wrapped().request_cancel(why);
  } else if (trace::is_on()) {
    trace::record(trace::shield_held{id()});
  }
}

}  // namespace orrery::detail
