// Schedules of explored.hpp, each recorded and checked. Each gives how many it tried.
#pragma once

#include <cstdint>

namespace bench::exploring {

std::uint64_t by_function(std::uint64_t schedules);
std::uint64_t by_command(std::uint64_t schedules);

}  // namespace bench::exploring
