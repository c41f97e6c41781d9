// The schedulers that are inside run(), as the listener sees them.
//
// The listener calls the roll now and then, and a scheduler answers between two turns. One that
// does not answer is stuck, and has left word of where its turn began.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <source_location>
#include <string>

namespace orrery::trace::roster {

class member {
 public:
  enum class phase : std::uint8_t { working, busy_for_viewers, held };

  // Written by the scheduler. The first is all that being attachable costs a turn.
  std::atomic<std::source_location> resumed_from{};
  std::atomic<std::uint64_t> answered{0};
  std::atomic<phase> doing{phase::working};

  // The listener's notes.
  std::uint64_t last_answer = 0;
  std::chrono::nanoseconds silence{};

  // Both are called on the listener's thread. The first wakes the scheduler if it sleeps.
  virtual void nudge() noexcept = 0;
  [[nodiscard]] virtual std::string title_for_viewers() const = 0;

 protected:
  ~member() = default;
};

void join(member& scheduler);
void leave(member& scheduler) noexcept;

extern constinit std::atomic<std::uint64_t> latest_roll;

// Returns the number of this call.
std::uint64_t call_roll();

struct survey {
  std::uint64_t answered = 0;  // the latest roll that all have answered, the stuck apart
  bool all_are_held = true;    // likewise
  std::string stuck;           // a scheduler_stuck event for each
};

// `elapsed` is the time since the last one.
survey take_survey(std::chrono::nanoseconds elapsed);

// Nobody answers while nothing records, so silence from before now means nothing.
void forget_silences();

// Around a fork. The child has none of the other threads, and so none of their schedulers.
void lock() noexcept;
void unlock(bool in_child) noexcept;

}  // namespace orrery::trace::roster
