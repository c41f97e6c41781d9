// What it costs a program that a viewer could attach to it, while none does.
//
// A process can't go back to having no listener, so each figure comes from a process of its own.
#pragma once

#include <cstdint>
#include <string_view>

#include "workloads.hpp"

namespace bench {

// In the new process: prints the nanoseconds of its first run(), and of an item of the work.
void time_alone(workload work, std::uint64_t items);

void print_attachable_heading(unsigned rounds);

// Starts this program with `--alone name`, with and without ORRERY_LIVE=off, and prints a row.
void compare_attachable(std::string_view name, unsigned rounds);

}  // namespace bench
