// What a process and a viewer say to each other over their Unix socket. Both are on one machine,
// so the structs go as they are.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace orrery::trace::wire {

inline constexpr std::uint32_t version = 1;

// The socket's file has this in its name. See door.hpp.
inline constexpr std::string_view door_name = "/orrery-live-";

// A viewer that has been silent for this long loses control, and is sent nothing until it speaks.
inline constexpr std::chrono::seconds patience{5};

// From the process.

enum class subject : std::uint32_t {
  hello,          // the first message, in every version: a `versions` follows
  refusal,        // the reason follows, and the process hangs up
  new_recording,  // all numbers start again
  fresh_chunk,    // begins a chunk that can be understood without those before it
  chunk,          // begins any other chunk
  more_events,    // goes on with the thread's latest chunk
  thread_ended,
  lost,    // events were dropped, of any thread
  status,  // scheduler_stuck events follow
  goodbye  // the program is exiting
};

struct versions {
  std::uint32_t protocol = 0;
  std::uint32_t trace_format = 0;
};

// The bits of a status.
inline constexpr std::uint32_t has_caught_up = 1;  // each scheduler is described, or else is stuck
inline constexpr std::uint32_t is_paused = 2;
inline constexpr std::uint32_t is_in_control = 4;

struct message {
  subject about{};
  std::uint32_t size = 0;  // of what follows
  std::uint32_t thread = 0;
  std::uint32_t flags = 0;
  std::uint64_t number = 0;  // a chunk's time; in a status, how many orders have been carried out
};

template <class Struct>
std::string_view bytes_of(const Struct& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

inline void append(std::string& out, message head, std::string_view body = {}) {
  head.size = static_cast<std::uint32_t>(body.size());
  out.append(bytes_of(head)).append(body);
}

// From the viewer.

enum class verb : std::uint32_t {
  watch,    // the first request is this,
  control,  // or this
  still_here,

  // Orders, which need control.
  pause,
  resume,
  step,
  run_to_task,
  clear_breakpoints,
  break_at_line,
  break_at_task,
  break_at_cancellation,
  break_at_exception,
  break_at_full_set,
  choose  // this ready task runs next, if one is named; then pause when several are ready
};

// Whether a pause that was reported before this order may be over.
constexpr bool moves_the_process(verb order) {
  return order >= verb::pause && order <= verb::run_to_task;
}

struct request {
  static constexpr std::uint32_t mark = 0x7272'6fc7;

  std::uint32_t magic = mark;
  verb action{};
  std::uint64_t number = 0;      // a task, or a line
  std::array<char, 240> file{};  // the end of that line's path, padded with zeros
};

}  // namespace orrery::trace::wire
