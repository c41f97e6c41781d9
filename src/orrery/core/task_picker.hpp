// Picks the next task by a schedule, instead of from the front of the ready queue.
//
// One picker serves all the schedulers of a program, so its choices are numbered through the whole
// run, however often the program calls run().
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>

#include "orrery/core/ready_queue.hpp"
#include "orrery/trace/schedule.hpp"

namespace orrery::detail {

// The same numbers on every machine, which the standard library's distributions don't promise.
std::uint64_t next_random(std::uint64_t& state) noexcept;

class task_picker {
 public:
  using real_time = std::chrono::steady_clock::time_point;

  explicit task_picker(trace::schedule order, real_time deadline = real_time::max());

  // The one that explore() has imposed, or else that of ORRERY_SCHEDULE, or else null. Throws
  // usage_error if the variable holds nonsense.
  static std::shared_ptr<task_picker> in_force();

  // Until it is called again with null. Meanwhile print() writes to the trace alone.
  static void impose(std::shared_ptr<task_picker> picker);
  [[nodiscard]] static bool is_imposed() noexcept;

  task_record& take(ready_queue& ready) noexcept;

  // Looks at the clock. A scheduler that hears yes shuts down.
  bool check_deadline() noexcept;
  [[nodiscard]] bool ran_out_of_time() const noexcept { return ran_out_of_time_; }

 private:
  std::size_t listed_position(std::size_t count) noexcept;
  std::size_t position_by_priority(const ready_queue& ready, std::size_t count) noexcept;
  bool is_time_to_demote() noexcept;

  const trace::schedule order_;
  const real_time deadline_;
  std::atomic<bool> ran_out_of_time_{false};

  std::mutex mutex_;  // guards the rest
  std::uint64_t choices_ = 0;
  std::uint64_t used_ = 0;  // departures, or demotions
  std::uint64_t random_state_;
  std::uint64_t demoted_ = 0;
  std::uint32_t front_passed_over_ = 0;
};

}  // namespace orrery::detail
