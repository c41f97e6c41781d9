// What each event does to the state. This is the only place where a state changes.
//
// A trace may have gaps, or be hostile, so an event about something unknown changes nothing.
#pragma once

#include <cstddef>
#include <cstdint>

#include "replay/event.hpp"
#include "replay/state.hpp"

namespace orrery::replay {

class model {
 public:
  [[nodiscard]] const state& now() const { return now_; }

  // Whether applying this event next would be a step.
  [[nodiscard]] bool is_step(const event& next) const;

  void apply(const event& next);

  // A snapshot only repeats what the model already knows, unless events were lost before it.
  [[nodiscard]] bool is_restoring() const { return snapshot() == snapshot_use::restoring; }
  [[nodiscard]] bool ignores(const event& next) const;

  [[nodiscard]] bool is_simulated() const { return time_base_ == time_base::simulated; }

  // Roughly how many things a copy of this model has to copy.
  [[nodiscard]] std::size_t weight() const;

 private:
  friend class transition;

  enum class snapshot_use : std::uint8_t { none, skipping, restoring };
  enum class time_base : std::uint8_t { not_begun, real, simulated };

  struct thread_context {
    snapshot_use snapshot = snapshot_use::none;
    run_time clock_origin{};  // the run_time at which its simulated clock read zero
    cause last_end;           // the task that ended last, until another is resumed
    object_id last_end_scope{};
  };

  [[nodiscard]] snapshot_use snapshot() const;

  state now_;
  std::vector<thread_context> contexts_;  // one for each thread
  time_base time_base_ = time_base::not_begun;
  run_time origin_{};  // the real time at which the run began
  std::int64_t enqueued_ = 0;
  std::size_t nested_ = 0;  // frames and buffers, which the maps' sizes leave out
};

}  // namespace orrery::replay
