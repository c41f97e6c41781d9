#include "orrery/core/task.hpp"

#include <fmt/format.h>

#include "orrery/core/errors.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery::detail {

void refuse_empty_task(std::source_location site) {
  throw usage_error(fmt::format(
      "the task used at {} is empty: it has already been awaited, spawned or moved from.\n"
      "  A task runs once. Call its function again for a new one. See lesson 01.",
      trace::place_of(site)));
}

}  // namespace orrery::detail
