// The sentences about rules that a program breaks, and the runtime refuses.
#include <fmt/format.h>

#include "replay/narrator.hpp"

namespace orrery::replay {

std::string narrator::tell(const trace::scope_abandoned& e) const {
  return fmt::format("{} destroys {} without having joined it, which ends the program.", actor(),
                     what(e.scope));
}

std::string narrator::tell(const trace::set_overflowed& e) const {
  return fmt::format("{} finds every slot of {} in use{}, so start() throws.", actor(), what(e.set),
                     at(e.site));
}

std::string narrator::tell(const trace::borrow_refused& e) const {
  return fmt::format("{} would outlive a local that it borrows, so spawn() throws{}.", who(e.task),
                     at(e.site));
}

}  // namespace orrery::replay
