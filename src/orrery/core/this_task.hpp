// What the running task can ask about itself.
#pragma once

#include <source_location>
#include <stop_token>

#include "orrery/core/scheduler_core.hpp"

namespace orrery::this_task {

// Whether it has been told to stop. For a long computation, which has no wait to be cancelled at.
[[nodiscard]] inline bool stop_requested(
    std::source_location site = std::source_location::current()) {
  return detail::running_task("this_task::stop_requested", site).stop_requested();
}

// The same, for code that takes a std::stop_token. Its callbacks run on the scheduler's thread.
[[nodiscard]] inline std::stop_token stop_token(
    std::source_location site = std::source_location::current()) {
  return detail::running_task("this_task::stop_token", site).stop_token();
}

}  // namespace orrery::this_task
