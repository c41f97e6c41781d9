// While a scheduler is traced, a second thread looks at it now and then, to tell the trace when a
// task holds it up.
//
// The length of a turn can't tell: on a busy machine, or after Ctrl-Z, a short turn takes long too.
// The watchdog counts only the processor time that the thread really got, and the time in which it
// saw the thread asleep. When the whole process is stopped, so is the watchdog, and it sees
// nothing.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <ctime>
#include <memory>
#include <mutex>
#include <thread>

#include "orrery/trace/events.hpp"

namespace orrery::detail {

class watchdog {
 public:
  // Watches the thread that makes it, until the present recording ends.
  explicit watchdog(bool is_on_real_clock) noexcept;
  watchdog(const watchdog&) = delete;
  watchdog& operator=(const watchdog&) = delete;
  ~watchdog();

  // A forked child has no watchdog thread to join, so there it only lets go of the pointer.
  static void dismiss(std::unique_ptr<watchdog>& dog) noexcept;

  [[nodiscard]] bool is_for_this_recording() const noexcept;

  void begin_turn(trace::task_id task) noexcept {
    task_.store(task, std::memory_order_relaxed);
    turn_.store(++turns_, std::memory_order_release);
  }
  void end_turn() noexcept {
    turn_.store(0, std::memory_order_relaxed);
    if (dragging_turn_.load(std::memory_order_relaxed) == turns_) report_ended_turn();
  }

 private:
  using nanoseconds = std::chrono::nanoseconds;

  // What has been seen of one turn.
  struct tally {
    std::uint64_t turn = 0;
    trace::task_id task{};
    nanoseconds processor_time_at_first{};
    nanoseconds computing{};
    nanoseconds asleep{};
    nanoseconds reported{};
  };

  void watch() noexcept;
  void look(nanoseconds since_last_look) noexcept;
  [[nodiscard]] nanoseconds processor_time() const noexcept;
  [[nodiscard]] bool is_asleep() const noexcept;
  void report() noexcept;
  void report_ended_turn() noexcept;

  const std::uint32_t recording_;
  const bool is_on_real_clock_;
  const pid_t process_;
  const pid_t watched_;
  clockid_t processor_clock_{};
  std::uint64_t turns_ = 0;  // the watched thread's own

  std::atomic<std::uint64_t> turn_{0};  // 0 between turns
  std::atomic<trace::task_id> task_{};
  std::atomic<std::uint64_t> dragging_turn_{0};

  std::mutex mutex_;  // guards the next two
  tally seen_;
  bool is_dismissed_ = false;
  std::condition_variable dismissal_;
  std::thread thread_;
};

}  // namespace orrery::detail
