// How a scheduler runs.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <string>

#include "orrery/core/time.hpp"

namespace orrery {

// ORRERY_CLOCK, ORRERY_SEED and ORRERY_SCHEDULE, where they are set, overrule `clock` and `seed`.
struct options {
  orrery::clock clock = orrery::clock::real;

  // With a seed, the next task to run is drawn from the ready ones, the same way every time.
  std::optional<std::uint64_t> seed = std::nullopt;

  // For the trace.
  std::string name = {};

  // For the records of tasks spawned onto this scheduler, unless the spawn names its own.
  std::pmr::memory_resource* allocator = nullptr;
};

namespace detail {

// Throws usage_error if a variable holds nonsense.
options overruled_by_environment(options chosen, bool follows_a_schedule);

}  // namespace detail
}  // namespace orrery
