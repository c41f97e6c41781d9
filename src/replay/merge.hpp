// Puts the events of all threads into one order, and marks where events were lost.
//
// The order is by each thread's `tick`. A thread ticks whenever it takes something from another
// thread, so an effect always comes after its cause.
#pragma once

#include <cstddef>
#include <functional>

#include "replay/chunks.hpp"
#include "replay/event.hpp"

namespace orrery::replay {

inline constexpr std::size_t max_threads = 65'536;
inline constexpr std::size_t max_gaps = 1'000;

// Adds `thread_switched` and `gap` events of its own. Throws trace_error past the limits above.
void merge_events(const chunked_file& file, const std::function<void(const event&)>& take);

}  // namespace orrery::replay
