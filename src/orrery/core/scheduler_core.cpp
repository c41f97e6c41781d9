// The loop: give ready tasks their turns, look at the world, and sleep when there is nothing to do.
#include "orrery/core/scheduler_core.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "orrery/core/reactor.hpp"
#include "orrery/core/task_picker.hpp"
#include "orrery/core/watchdog.hpp"
#include "orrery/trace/listener.hpp"
#include "orrery/trace/record.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery {

time_point now() noexcept {
  const detail::scheduler_core* scheduler = detail::this_thread.scheduler;
  return scheduler != nullptr ? scheduler->now() : trace::control::now();
}

namespace detail {
namespace {

constexpr std::uint32_t ready_operations_in_a_turn = 128;
constexpr std::size_t most_turns_between_polls = 64;
constexpr std::chrono::microseconds longest_between_polls{100};
constexpr std::size_t busy_passes_before_a_jump = 10'000;

constinit std::atomic<std::size_t> schedulers{0};

// Null unless a viewer has chosen a task, and it is among these.
task_record* take_viewers_choice(ready_queue& ready) noexcept {
  const trace::task_id chosen = trace::control::chosen_task();
  if (chosen == trace::task_id::none) return nullptr;
  std::size_t position = 0;
  for (task_record* task = ready.first(); task != nullptr; task = ready_queue::after(*task)) {
    if (task->id() == chosen) {
      trace::control::take_chosen_task();
      return &ready.take(position);
    }
    ++position;
  }
  return nullptr;
}

}  // namespace

scheduler_core::scheduler_core(options chosen, std::source_location site)
    : shared_object(object_kind::scheduler, chosen.name, site),
      inbox_(std::make_shared<detail::inbox>()),
      picker_(task_picker::in_force()),
      options_(overruled_by_environment(std::move(chosen), picker_ != nullptr)),
      takes_tasks_in_order_(!picker_ && !options_.seed),
      random_state_(options_.seed.value_or(0)) {
  ++schedulers;
}

scheduler_core::~scheduler_core() {
  if (is_running_) {
    contract_violation(
        fmt::format("{} was destroyed while its run() had not returned.\n"
                    "  Call shutdown(), and join its thread first.",
                    title()));
  }
  // run() leaves no task behind, so these were sent after it returned, or it was never called.
  inbox_->ask_for_shutdown();
  inbox::mail unread;
  inbox_->take(unread);
  while (!unread.tasks.empty()) unread.tasks.pop_front().discard();
  trace_ended();
  --schedulers;
}

std::size_t scheduler_core::count_in_process() noexcept {
  return schedulers.load();
}

void scheduler_core::run() {
  enter();
  stack_mark_ = __builtin_frame_address(0);
  do {
    take_turns();
    resumed_from.store({}, std::memory_order_relaxed);
    poll();
    if (trace::is_on()) attend_to_trace(false);
  } while (!ready_.empty() || !jobs_.empty() || wait_for_work());
  finish();
  if (failure_.failed()) std::exchange(failure_, {}).raise({});
}

void scheduler_core::enter() {
  if (this_thread.scheduler != nullptr) {
    throw usage_error(
        "run() was called inside a task, where it would block every other task.\n"
        "  Use co_await instead. See lesson 04.");
  }
  if (is_running_.exchange(true)) {
    throw usage_error(fmt::format(
        "{} is already running on another thread. Each thread needs its own.", title()));
  }
  trace::roster::join(*this);
  trace::listen_for_viewers();
  this_thread.scheduler = this;
  this_thread_memory.open();
  if (trace::is_on()) {
    known_to_recording_ = trace::current_recording;
    trace::note_handover();
    trace::record(trace::scheduler_started{
        id(), is_simulated(), static_cast<trace::number>(clock_.time_since_epoch().count()),
        options_.seed.has_value(), options_.seed.value_or(0)});
  }
  trace::stream::is_scheduling = true;
  read_mail();
}

void scheduler_core::finish() noexcept {
  watchdog::dismiss(watchdog_);
  while (!objects_.empty()) objects_.pop_front().leave(*this);
  if (std::exchange(has_claimed_objects_, false)) listed_object::leave_all(*this);
  if (trace::is_on()) trace::record(trace::scheduler_finished{id()});
  trace::stream::is_scheduling = false;
  trace::roster::leave(*this);
  if (stopping_ != stop_reason::shutdown) stopping_ = stop_reason::none;
  is_reporting_deadlock_ = false;
  this_thread_memory.close();
  this_thread.scheduler = nullptr;
  is_running_ = false;
}

void scheduler_core::take_turns() noexcept {
  // On the simulated clock a pass is the whole queue, so that time moves the same way on any
  // machine.
  std::size_t turns = is_simulated() ? ready_.count(SIZE_MAX) : turns_between_polls_;
  // A task that is to run at once is part of the turn that started it, so no poll comes before it.
  while (!ready_.empty() && (ready_.first()->runs_at_once_ || turns-- > 0)) {
    take_turn();
    if (!jobs_.empty()) run_jobs();
  }
}

[[gnu::always_inline]] inline void scheduler_core::take_turn() noexcept {
  if (trace::is_on()) {
    take_traced_turn();
  } else {
    resume(next_task());
  }
}

void scheduler_core::take_traced_turn() noexcept {
  if (trace::control::is_armed() && !ready_.first()->runs_at_once_ && ready_.count(2) > 1)
    trace::control::offer_choice();
  attend_to_trace(true);
  if (!watchdog_ || !watchdog_->is_for_this_recording())
    watchdog_ = std::make_unique<watchdog>(!is_simulated());
  task_record* const chosen = trace::control::is_armed() ? take_viewers_choice(ready_) : nullptr;
  task_record& next = chosen != nullptr ? *chosen : next_task();
  const trace::task_id task = next.id();
  trace::record(trace::task_resumed{task});
  watchdog_->begin_turn(task);
  resume(next);
  watchdog_->end_turn();
}

[[gnu::always_inline]] inline task_record& scheduler_core::next_task() noexcept {
  return takes_tasks_in_order_ ? ready_.take() : draw_ready_task();
}

[[gnu::always_inline]] inline void scheduler_core::resume(task_record& next) noexcept {
  resumed_from.store(next.site_, std::memory_order_relaxed);
  next.runs_at_once_ = false;
  this_thread.task = &next;
  this_thread.budget = ready_operations_in_a_turn;
  next.resume();
  this_thread.task = nullptr;
}

task_record& scheduler_core::draw_ready_task() noexcept {
  if (picker_ && picker_->check_deadline()) shut_down({});
  if (ready_.first()->runs_at_once_) return ready_.take();
  if (picker_) return picker_->take(ready_);
  return ready_.take(next_random(random_state_) % ready_.count(trace::widest_choice));
}

void scheduler_core::run_jobs() noexcept {
  // The jobs that these add wait for the next round, so no operation can keep the tasks waiting.
  jobs_in_hand_.splice(jobs_);
  while (!jobs_in_hand_.empty()) jobs_in_hand_.pop_front().run_job();
}

// Timers come last: what is ready by its deadline gets its step before the deadline is noticed.
void scheduler_core::poll() noexcept {
  if (inbox_->has_mail()) read_mail();
  const std::size_t turns = turns_between_polls_;
  if (!is_simulated()) read_real_clock();
  if (reactor_) poll_reactor(turns);
  run_jobs();
  fire_timers();
}

void scheduler_core::poll_reactor(std::size_t turns) noexcept {
  if (is_simulated() || (!timers_.empty() && timers_.next_deadline() <= clock_)) {
    reactor_->poll();
  } else if (!ready_.empty() || !jobs_.empty()) {
    reactor_->poll_after(turns);
  }
  // Otherwise a sleep comes next, which looks at the descriptors anyway.
}

void scheduler_core::catch_up() noexcept {
  if (inbox_->has_mail() || has_shut_down()) read_mail();
  run_jobs();
}

void scheduler_core::read_mail() noexcept {
  inbox::mail mail;
  inbox_->take(mail);
  jobs_.splice(mail.jobs);
  while (!mail.tasks.empty()) {
    task_record& newcomer = mail.tasks.pop_front();
    if (trace::is_on()) newcomer.trace_arrival();
    newcomer.arrive();
  }
  if (mail.asks_for_shutdown) stop_tasks(stop_reason::shutdown, {});
}

// Reading the clock costs as much as a few short turns. Poll often only when turns are long.
void scheduler_core::read_real_clock() noexcept {
  const time_point present = trace::control::now();
  const bool was_slow = present - std::exchange(clock_, present) > longest_between_polls;
  turns_between_polls_ =
      was_slow ? 1 : std::min(2 * turns_between_polls_, most_turns_between_polls);
  if (trace::is_on() && !timers_.empty()) trace::read_clock();
}

void scheduler_core::fire_timers() noexcept {
  timers_.fire(clock_);
  if (!can_jump()) {
    busy_passes_ = 0;
  } else if (++busy_passes_ >= busy_passes_before_a_jump) {
    jump_clock();  // or a task that polls until a timer fires would poll for ever
  }
}

// A saturated deadline means never, on this clock as on the real one.
bool scheduler_core::can_jump() const noexcept {
  return is_simulated() && clock_holds_ == 0 && !timers_.empty() &&
         timers_.next_deadline() != time_point::max();
}

// Returns false when there is no work left, and none can come.
bool scheduler_core::wait_for_work() {
  const bool keepers_count =
      stopping_ == stop_reason::none || (!tasks_.empty() && stopping_ != stop_reason::shutdown);
  if (tasks_.empty() && !inbox_->expects_mail(keepers_count)) return false;

  if (!timers_.empty() || outside_waits_ > 0 || inbox_->expects_mail(keepers_count)) {
    pass_time(false);
  } else if (!tasks_.empty()) {
    break_deadlock();
  }
  return true;
}

void scheduler_core::pass_time(bool for_jobs_only) {
  if (!can_jump()) {
    const bool has_deadline = !timers_.empty() && !is_simulated();
    const time_point deadline = has_deadline ? timers_.next_deadline() : time_point::max();
    inbox_->sleep(reactor(), trace::control::on_steady_clock(deadline), for_jobs_only);
    if (trace::is_on()) trace::read_clock();  // or the sleep would count as the next task's turn
  } else if (for_jobs_only || !inbox_->has_mail()) {
    // The steps that the last poll gave may have made other descriptors ready.
    if (!reactor_ || !reactor_->poll()) jump_clock();
  }
}

void scheduler_core::jump_clock() noexcept {
  if (timers_.next_deadline() <= clock_) return;
  busy_passes_ = 0;
  const duration jump = timers_.next_deadline() - clock_;
  clock_ += jump;
  if (trace::is_on()) trace::record(trace::clock_jumped{static_cast<trace::number>(jump.count())});
}

time_point scheduler_core::now() const noexcept {
  return is_simulated() ? clock_ : trace::control::now();
}

reactor& scheduler_core::reactor() {
  if (!reactor_) reactor_ = std::make_unique<detail::reactor>();
  return *reactor_;
}

bool scheduler_core::accept(task_record& task) noexcept {
  if (!is_current()) return inbox_->put(task, trace::is_on() ? id() : trace::object_id::none);
  if (has_shut_down()) return false;
  task.arrive();
  return true;
}

void scheduler_core::stop_newcomer(task_record& task) noexcept {
  if (stopping_ == stop_reason::shutdown || task.parent() == nullptr) task.request_stop(stopping_);
}

void scheduler_core::deliver(job& work) noexcept {
  if (is_current()) {
    add_job(work);
  } else {
    inbox_->put(work);
  }
}

void scheduler_core::expect_outside(bool holds_clock) noexcept {
  ++outside_waits_;
  if (holds_clock) ++clock_holds_;
}

void scheduler_core::stop_expecting_outside(bool holds_clock) noexcept {
  --outside_waits_;
  if (holds_clock) --clock_holds_;
}

// Operations go on taking their steps meanwhile, but no task runs: we are inside one.
void scheduler_core::block_until_ended(const operation_base& abandoned) noexcept {
  while (abandoned.is_active()) {
    if (jobs_.empty() && jobs_in_hand_.empty()) pass_time(true);
    inbox_->take_jobs(jobs_);
    run_jobs();
    timers_.fire(now());
  }
}

task_record& running_task(const char* what, std::source_location site) {
  if (this_thread.task != nullptr) return *this_thread.task;
  throw usage_error(fmt::format("{} at {} works only inside a task. Start one with orrery::run.",
                                what, trace::place_of(site)));
}

}  // namespace detail
}  // namespace orrery
