// What the runtime knows about the thread it is on.
#pragma once

#include <cstdint>

namespace orrery::detail {

class scheduler_core;
class task_record;

struct thread_state {
  scheduler_core* scheduler = nullptr;  // the one whose run() this thread is inside
  task_record* task = nullptr;          // null between two resumptions
  std::uint32_t budget = 0;             // ready operations that the task may still go on from
  std::uint32_t newest_frame_size = 0;  // passed from a frame's allocation to its constructor
  bool is_waking = false;               // a wait queue is giving an operation its step
};

inline constinit thread_local thread_state this_thread;

}  // namespace orrery::detail
