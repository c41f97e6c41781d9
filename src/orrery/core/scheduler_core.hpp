// The loop that runs tasks, and what tasks and operations ask of it. Programs use scheduler.hpp.
//
// Everything here belongs to the thread inside run(), and takes no lock, apart from the inbox.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <source_location>
#include <string>
#include <vector>

#include "orrery/core/inbox.hpp"
#include "orrery/core/options.hpp"
#include "orrery/core/ready_queue.hpp"
#include "orrery/core/shared_object.hpp"
#include "orrery/core/timer_queue.hpp"
#include "orrery/trace/roster.hpp"

namespace orrery::detail {

class task_picker;
class watchdog;

class scheduler_core : public shared_object, private trace::roster::member {
 public:
  scheduler_core(options chosen, std::source_location site);

  void run();
  void shut_down(std::source_location site) noexcept;

  // From any thread.

  // Starts a prepared task here, directly or through the inbox. False if it has shut down.
  bool accept(task_record& task) noexcept;
  void deliver(job& work) noexcept;
  [[nodiscard]] bool is_current() const noexcept { return this_thread.scheduler == this; }
  [[nodiscard]] bool has_shut_down() const noexcept { return inbox_->is_shut(); }
  [[nodiscard]] const std::shared_ptr<detail::inbox>& inbox() const noexcept { return inbox_; }
  [[nodiscard]] std::pmr::memory_resource* allocator() const noexcept { return options_.allocator; }
  [[nodiscard]] bool is_simulated() const noexcept { return options_.clock == clock::simulated; }
  [[nodiscard]] static std::size_t count_in_process() noexcept;

  // For tasks.

  [[nodiscard]] ready_queue& ready() noexcept { return ready_; }
  void admit(task_record& task, bool at_once) noexcept {
    tasks_.push_back(task);
    if (at_once) {
      ready_.push_front(task);
    } else {
      ready_.push_back(task);
    }
    if (stopping_ != stop_reason::none) [[unlikely]]
      stop_newcomer(task);
  }
  void catch_up() noexcept;  // with what other threads have sent, without waiting for the next poll
  void cancel_wait_of(task_record& task) noexcept;
  void root_failed(task_record& root, const ending& how) noexcept;

  // For operations.

  [[nodiscard]] time_point now() const noexcept;
  [[nodiscard]] timer_queue& timers() noexcept { return timers_; }
  [[nodiscard]] detail::reactor& reactor();
  void add_job(job& work) noexcept { jobs_.push_back(work); }
  bool withdraw(job& work) noexcept { return inbox_->withdraw(work); }
  void expect_outside(bool holds_clock) noexcept;
  void stop_expecting_outside(bool holds_clock) noexcept;
  void block_until_ended(const operation_base& abandoned) noexcept;

  // A deadlock that cancelling every wait did not break: now even a join has to give way.
  [[nodiscard]] bool is_desperate() const noexcept { return is_desperate_; }

  // For scopes and sets, which live in the frames of its tasks.
  void adopt(traced_object& local) noexcept { objects_.push_back(local); }

  // For channels and locks, which it has to let go of when run() returns.
  void note_claim() noexcept { has_claimed_objects_ = true; }

  // True during its first snapshot in a recording that began after its run() did.
  [[nodiscard]] bool is_new_to_trace() const noexcept {
    return known_to_recording_ != trace::current_recording.load(std::memory_order_relaxed);
  }

  // Everything on the thread's stack below this address is gone once the running task suspends.
  [[nodiscard]] const void* stack_mark() const noexcept { return stack_mark_; }

 protected:
  ~scheduler_core();

 private:
  void enter();
  void finish() noexcept;
  void take_turns() noexcept;
  void take_turn() noexcept;
  void take_traced_turn() noexcept;
  void resume(task_record& next) noexcept;
  task_record& next_task() noexcept;
  task_record& draw_ready_task() noexcept;
  void run_jobs() noexcept;
  void poll() noexcept;
  void poll_reactor(std::size_t turns) noexcept;
  void read_mail() noexcept;
  void read_real_clock() noexcept;
  void fire_timers() noexcept;
  bool wait_for_work();
  void pass_time(bool for_jobs_only);
  [[nodiscard]] bool can_jump() const noexcept;
  void jump_clock() noexcept;

  void stop_tasks(stop_reason why, std::source_location site) noexcept;
  void stop_newcomer(task_record& task) noexcept;
  void break_deadlock();
  [[nodiscard]] std::string deadlock_report();

  void attend_to_trace(bool before_a_turn) noexcept;
  void take_snapshot() noexcept;
  void nudge() noexcept final;
  [[nodiscard]] std::string title_for_viewers() const final;
  [[nodiscard]] object_figures figures() noexcept final;

  ready_queue ready_;
  list<job> jobs_;
  list<job> jobs_in_hand_;  // the rest of the round that run_jobs() is in
  timer_queue timers_;
  list<task_record> tasks_;  // every task that has started and not ended
  list<traced_object> objects_;
  std::shared_ptr<detail::inbox> inbox_;      // shared with keep_alive, which may outlive us
  std::unique_ptr<detail::reactor> reactor_;  // made when there is first something to wait for
  std::shared_ptr<task_picker> picker_;       // null unless a schedule is in force
  options options_;
  bool takes_tasks_in_order_;
  std::uint64_t random_state_;
  std::unique_ptr<watchdog> watchdog_;  // made at the first traced turn

  std::size_t turns_between_polls_ = 1;
  std::size_t busy_passes_ = 0;  // over the ready queue, since the simulated clock last moved
  time_point clock_{};           // the simulated time, or the real time at the last poll
  std::size_t outside_waits_ = 0;
  std::size_t clock_holds_ = 0;

  std::vector<task_record*> to_cancel_;
  std::atomic<stop_reason> stopping_{stop_reason::none};
  bool is_desperate_ = false;
  bool has_claimed_objects_ = false;
  ending failure_;  // what run() will throw
  bool is_reporting_deadlock_ = false;
  std::atomic<bool> is_running_{false};
  const void* stack_mark_ = nullptr;
  std::uint32_t known_to_recording_ = 0;
};

// The running task. Throws a usage_error that names `what` if there is none.
task_record& running_task(const char* what, std::source_location site);

}  // namespace orrery::detail
