#include "orrery/io/readiness.hpp"

#include <poll.h>

#include "orrery/core/unique_descriptor.hpp"

namespace orrery {

// It looks for itself each time: a wake only says that the descriptor was ready a moment ago.
void readiness_operation::drive(wake /*why*/) {
  pollfd asked{descriptor_,
               short{condition_ == readiness::readable ? short{POLLIN} : short{POLLOUT}}, 0};
  const int ready = ::poll(&asked, 1, 0);
  if (descriptor_ < 0 || (asked.revents & POLLNVAL) != 0) {
    fail(std::make_error_code(std::errc::bad_file_descriptor));
  } else if (ready > 0) {
    succeed();
  } else {
    arm(descriptor_, condition_);
  }
}

}  // namespace orrery
