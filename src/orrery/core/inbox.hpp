// The one part of a scheduler that other threads touch: they leave tasks and jobs here.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>

#include "orrery/core/job.hpp"
#include "orrery/core/task_record.hpp"

namespace orrery::detail {

class reactor;

class inbox {
 public:
  struct mail {
    list<task_record> tasks;
    list<job> jobs;
    bool asks_for_shutdown = false;
  };

  // From any thread. Each wakes the scheduler before it lets go of the lock: after that the
  // scheduler may finish, and be destroyed.

  // Returns false, and takes nothing, if the scheduler has been told to shut down.
  bool put(task_record& task, trace::object_id scheduler_id) noexcept;
  void put(job& work) noexcept;
  void ask_for_shutdown() noexcept;
  void nudge() noexcept;  // makes it go round its loop once more, and brings nothing
  void add_keeper() noexcept;
  void remove_keeper() noexcept;
  [[nodiscard]] bool is_shut() const noexcept { return is_shut_.load(std::memory_order_relaxed); }

  // From the scheduler's thread.

  [[nodiscard]] bool has_mail() const noexcept { return has_mail_.load(std::memory_order_relaxed); }
  void take(mail& into) noexcept;
  void take_jobs(list<job>& into) noexcept;

  // Takes a job back, from here or from the scheduler's own list, and says if it was on either.
  bool withdraw(job& work) noexcept;

  // Whether there is mail, or else a keep_alive that may bring some. One look sees both, so a
  // thread that posts and then drops its keep_alive is never missed.
  [[nodiscard]] bool expects_mail(bool keepers_count) noexcept;

  // Sleeps in the reactor, or only polls it if there is news. With `for_jobs_only`, tasks are none.
  void sleep(reactor& where, time_point deadline, bool for_jobs_only = false);

 private:
  void announce() noexcept;

  std::mutex mutex_;
  mail mail_;
  std::size_t keepers_ = 0;
  reactor* sleeping_in_ = nullptr;
  std::atomic<bool> has_mail_{false};  // lets a busy scheduler look without taking the lock
  std::atomic<bool> is_shut_{false};
};

}  // namespace orrery::detail
