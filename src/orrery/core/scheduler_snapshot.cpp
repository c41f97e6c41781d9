// What a scheduler does between two turns while it is recorded: it describes all that it has, from
// which a reader can start afresh, and it answers to viewers.
#include <algorithm>
#include <thread>
#include <vector>

#include "orrery/core/scheduler_core.hpp"
#include "orrery/core/task_mention.hpp"
#include "orrery/trace/record.hpp"

namespace orrery::detail {
namespace {

// The tasks of the scheduler that is describing itself on this thread.
class living_tasks {
 public:
  explicit living_tasks(list<task_record>& tasks) noexcept : tasks_(&tasks) { current = this; }
  living_tasks(const living_tasks&) = delete;
  living_tasks& operator=(const living_tasks&) = delete;
  ~living_tasks() { current = nullptr; }

  bool include(const task_record* task) {
    if (sorted_.empty()) {
      for (const task_record& each : *tasks_) sorted_.push_back(&each);
      std::ranges::sort(sorted_);
    }
    return std::ranges::binary_search(sorted_, task);
  }

  static inline constinit thread_local living_tasks* current = nullptr;

 private:
  list<task_record>* tasks_;
  std::vector<const task_record*> sorted_;  // made when it is first needed
};

}  // namespace

trace::task_id task_mention::id() noexcept {
  if (id_.is_known() || task_ == nullptr) return id_.known();
  if (task_ == this_thread.task) {
    id_.share(task_->id());
  } else if (living_tasks::current != nullptr) {
    if (!living_tasks::current->include(task_)) task_ = nullptr;
    if (task_ != nullptr) id_.share(task_->id());
  }
  return id_.known();
}

object_figures scheduler_core::figures() noexcept {
  return {.stopping = stopping_ != stop_reason::none};
}

void scheduler_core::nudge() noexcept {
  inbox_->nudge();
}

std::string scheduler_core::title_for_viewers() const {
  return title();
}

// A pause is rare and lasts as long as a person takes, so a held scheduler simply looks again and
// again. That needs no lock, and can't miss the word to go on.
void scheduler_core::attend_to_trace(bool before_a_turn) noexcept {
  for (bool is_held = false;; is_held = true) {
    const std::uint64_t roll = trace::roster::latest_roll;
    const trace::stream* out = trace::stream::of_this_thread();
    if (out != nullptr && (out->is_asked_to_start_afresh() ||
                           (before_a_turn && !is_held && out->snapshot_is_due()))) {
      doing = phase::busy_for_viewers;
      take_snapshot();
      doing = phase::working;
    }
    answered.store(roll, std::memory_order_release);
    if (!trace::control::is_paused()) break;
    doing = phase::held;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  doing.store(phase::working, std::memory_order_release);
}

// Each call into the recorder may find that the recording has ended, so no stream is kept in hand.
void scheduler_core::take_snapshot() noexcept {
  const living_tasks living(tasks_);
  const trace::object_id self = id();
  if (trace::stream* out = trace::stream::of_this_thread()) out->begin_snapshot();
  trace::record(trace::snapshot_began{
      self, is_simulated(), static_cast<trace::number>(clock_.time_since_epoch().count())});
  snapshot(*this);
  listed_object::snapshot_all(*this);
  for (traced_object& local : objects_) local.snapshot(*this);
  for (task_record& task : tasks_) {
    if (task.state() == task_state::waiting) task.snapshot();
  }
  for (task_record* task = ready_.first(); task != nullptr; task = ready_queue::after(*task))
    task->snapshot();
  known_to_recording_ = trace::current_recording;
  trace::record(trace::snapshot_ended{self});
  if (trace::stream* out = trace::stream::of_this_thread()) out->end_snapshot();
}

}  // namespace orrery::detail
