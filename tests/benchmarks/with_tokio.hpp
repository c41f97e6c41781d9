// Tokio's side is a program of its own, in tokio/, which `./run bench` builds where it can.
#pragma once

#include <cstdint>

namespace bench {

bool has_tokio();

// It runs on this process's core, and times itself.
double nanoseconds_with_tokio(const char* workload, std::uint64_t items);

}  // namespace bench
