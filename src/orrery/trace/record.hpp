// How the runtime writes an event. Call these only where is_on() has just said yes.
#pragma once

#include <source_location>

#include "orrery/trace/recorder.hpp"
#include "orrery/trace/stream.hpp"

namespace orrery::trace {

template <class Event>
void record(const Event& event) noexcept {
  if (stream* out = stream::of_this_thread()) out->write(event);
}

// The number of a line of source, or of a label. The first use writes its definition.
site_id site_of(std::source_location site) noexcept;
label_id label_of(const char* label) noexcept;

// Writes a tick. The events up to the next one share this reading of the real clock.
void read_clock() noexcept;

// Writes a tick that is later than anything another thread has written so far. Call it on taking
// something from another thread, so that the reader puts what follows after what caused it.
void note_handover() noexcept;

// Says what this thread is for, before its first event.
void set_thread_role(thread_role role) noexcept;

// Has the flight recorder write its file, if there is one, and says so on standard error.
void note_deadlock() noexcept;

}  // namespace orrery::trace
