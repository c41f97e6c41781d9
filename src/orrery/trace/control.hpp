// What a viewer in control can do to the process: pause it, with its clock, and set breakpoints.
//
// A pause is only a flag. Each scheduler looks at it between two turns, where it holds no lock and
// can describe itself. A step is a breakpoint that any event hits.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <source_location>
#include <type_traits>

#include "orrery/trace/events.hpp"
#include "orrery/trace/wire.hpp"

namespace orrery::trace::control {

using time_point = std::chrono::steady_clock::time_point;

// While running, the nanoseconds spent paused so far. While paused, minus the clock's reading.
extern constinit std::atomic<std::int64_t> clock_offset;
extern constinit std::atomic<bool> has_breakpoints;

// The steady clock, less all pauses.
inline time_point now() noexcept {
  const std::chrono::nanoseconds offset(clock_offset.load(std::memory_order_relaxed));
  return offset.count() < 0 ? time_point(-offset) : std::chrono::steady_clock::now() - offset;
}

// When the steady clock will read what now() calls `deadline`, if no pause comes first.
time_point on_steady_clock(time_point deadline) noexcept;

inline bool is_paused() noexcept {
  return clock_offset.load() < 0;
}

inline bool is_armed() noexcept {
  return has_breakpoints.load(std::memory_order_relaxed);
}

// For the listener.

void obey(const wire::request& order);

// Resumes, and clears every breakpoint.
void release() noexcept;

// Around a fork, which must not catch the lock in another thread's hands.
void lock() noexcept;
void unlock() noexcept;

// For the threads that write events, while is_armed().

bool breaks_at(std::source_location site) noexcept;

// Before a turn for which several tasks are ready: pauses, if the viewer is to choose among them.
void offer_choice() noexcept;

// The task that the viewer has chosen, until a scheduler says that it has taken it.
task_id chosen_task() noexcept;
void take_chosen_task() noexcept;

// What a breakpoint can see of one step.
struct sighting {
  break_cause cause = break_cause::none;
  task_id resumed{};
};

template <class Event>
sighting sighting_of([[maybe_unused]] const Event& step) noexcept {
  if constexpr (std::is_same_v<Event, task_resumed>) {
    return {break_cause::task, step.task};
  } else if constexpr (std::is_same_v<Event, exception_escaped>) {
    return {break_cause::exception};
  } else if constexpr (std::is_same_v<Event, task_told_to_stop> ||
                       std::is_same_v<Event, object_stopping> ||
                       std::is_same_v<Event, operation_cancelling>) {
    return {break_cause::cancellation};
  } else {
    return {};
  }
}

// Pauses if the step calls for it. Gives the cause of the first breakpoint that this pause hits.
break_cause consider(sighting step, bool is_at_line, bool fills_set) noexcept;

}  // namespace orrery::trace::control
