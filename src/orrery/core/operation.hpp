// The one primitive: everything that a task can wait for is an operation.
//
// An operation is a small state machine. Its scheduler calls drive() for one bounded step, and the
// step ends either by publishing an outcome or by arming a source that will bring the next step.
// Until it is started it is a mere description, and can be moved. After that it stays where it is,
// because its source points at it.
//
// Cancellation and tracing are written here, once, so every provider gets them. docs/providers.md
// shows how to write one.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <source_location>
#include <system_error>
#include <type_traits>
#include <utility>

#include "orrery/core/errors.hpp"
#include "orrery/core/job.hpp"
#include "orrery/core/result.hpp"
#include "orrery/core/thread_state.hpp"
#include "orrery/core/time.hpp"
#include "orrery/trace/identity.hpp"
#include "orrery/trace/recorder.hpp"

namespace orrery {

class operation_base;
class wait_queue;
class shared_wait_queue;

// Why drive() is being called.
enum class wake : std::uint8_t { start, deadline, queue, readiness, outside, child };

enum class readiness : std::uint8_t { readable, writable };

// What an operation waits for outside its thread: another thread's work, a request that the kernel
// has taken, or word that may never come. The simulated clock stands still for the first two.
enum class outside : std::uint8_t { work, kernel, signal };

namespace detail {

class frame;
class slot_table;
class timer_queue;
class traced_object;
struct watched_descriptor;

// Where an operation stands, for the trace.
struct placement {
  trace::operation_id parent{};
  trace::object_id set{};
  std::uint64_t slot = 0;
};

// Whoever started an operation: a task, a slot of a set, or another operation.
class operation_owner {
 public:
  virtual void operation_ended(operation_base& ended) noexcept = 0;

  [[nodiscard]] virtual placement place_for_trace() noexcept { return {}; }
  [[nodiscard]] virtual task_record* owning_task() noexcept { return nullptr; }
  [[nodiscard]] virtual slot_table* owning_set() noexcept { return nullptr; }

  // Whether a task waits for this one operation and for nothing beside it.
  [[nodiscard]] virtual bool awaits_only_this() const noexcept { return false; }

 protected:
  ~operation_owner() = default;
};

}  // namespace detail

class operation_base : private detail::job {
 public:
  // Whether it can be abandoned without running a task, which is what a set's destructor needs.
  static constexpr bool fits_in_a_slot = true;

  // Whether what it gets is in a buffer that it owns, which only finish(target) can deliver.
  static constexpr bool fills_its_own_buffer = false;

  [[nodiscard]] bool is_started() const noexcept { return owner_ != nullptr; }
  [[nodiscard]] bool is_active() const noexcept { return is_started() && !has_ended(); }
  [[nodiscard]] bool has_ended() const noexcept { return ending_.result() != outcome::pending; }

  // The word for this kind of operation in the trace and in messages. It must be a literal.
  [[nodiscard]] virtual const char* label() const noexcept = 0;

  // Called when it moves to a holder, where it will outlive the expression that described it. A
  // provider that only borrows a value hides this with its own, and takes the value.
  void take_ownership() noexcept {}

  // The rest of the public part is for the operation's owner, and for the trace.

  // Takes the first step, and tells the owner if that ended it. With a `stop` other than none, it
  // is cancelled before that step.
  void start(detail::operation_owner& owner, std::source_location site, stop_reason stop) {
    if (first_step(*this, owner, site, stop)) owner.operation_ended(*this);
  }

  // The same, but returns whether it ended instead of telling the owner. Given the provider's own
  // type, the compiler sees through the call to drive(), and a ready operation costs next to
  // nothing.
  template <class Op>
  [[gnu::always_inline]] static bool first_step(Op& provider, detail::operation_owner& owner,
                                                std::source_location site, stop_reason stop) {
    operation_base& self = provider;
    if (self.is_started()) [[unlikely]]
      self.refuse_second_start(site);
    self.owner_ = &owner;
    self.scheduler_ = detail::this_thread.scheduler;
    self.site_ = site;
    if (trace::is_on()) self.trace_start(stop);
    if (stop != stop_reason::none && !self.survives_cancelled_start(stop)) [[unlikely]]
      return self.conclude_step();
    return step(provider, wake::start);
  }

  // The short way for a provider that has `bool try_at_once()`: if that does its work, there is
  // nothing to arm, cancel or trace. Otherwise it must have had no effect.
  template <class Op>
  [[gnu::always_inline]] static bool succeeds_at_once(Op& provider,
                                                      detail::operation_owner& owner) {
    operation_base& self = provider;
    if (self.is_started() || trace::is_on() || !provider.try_at_once()) return false;
    self.owner_ = &owner;
    self.ending_.succeed();
    return true;
  }

  // Asks it to give way. It may end before this returns, later, or with a result after all.
  void request_cancel(stop_reason why, std::source_location site = {}) noexcept;

  // Cancels it, through shields too, and blocks the thread if it does not let go at once.
  void abandon() noexcept;

  // Tells the trace that its value or its error will never be looked at.
  void trace_dropped() noexcept;

  [[nodiscard]] const detail::ending& ending() const noexcept { return ending_; }
  [[nodiscard]] std::source_location site() const noexcept { return site_; }
  [[nodiscard]] trace::operation_id id() noexcept { return id_.get(); }

  // What it works on, and the operations inside it, counted from 0 until there are no more.
  [[nodiscard]] virtual detail::traced_object* object() noexcept { return nullptr; }
  [[nodiscard]] virtual trace::task_id task_for_trace() noexcept { return {}; }
  [[nodiscard]] virtual detail::frame* task_inside() noexcept { return nullptr; }
  [[nodiscard]] virtual operation_base* branch(std::size_t /*index*/) noexcept { return nullptr; }

  // Describes it, and the operations inside it, in a snapshot.
  virtual void snapshot(trace::task_id owner) noexcept;

 protected:
  operation_base() = default;
  operation_base(operation_base&& other) noexcept {
    if (other.is_started()) [[unlikely]]
      other.refuse_misuse("moved after it had started");
  }
  ~operation_base() {
    if (is_active()) [[unlikely]]
      refuse_misuse("destroyed while it was active");
  }

  // One bounded step. Whatever was armed is disarmed first. An exception fails the operation.
  virtual void drive(wake why) = 0;

  // Called while it is armed and has been asked to cancel, perhaps more than once. The default
  // gives way, unless it is armed for something outside, which may still be using its memory.
  virtual void on_cancel(stop_reason why) noexcept;

  // True for an operation that has a duty even in a task that has been told to stop, as a join has.
  [[nodiscard]] virtual bool starts_when_cancelled() const noexcept { return false; }
  [[nodiscard]] virtual bool yields_value() const noexcept { return false; }

  // Sources. A step may arm a deadline, or one of the others, or both.
  void arm(time_point deadline);
  inline void arm(wait_queue& queue) noexcept;  // in wait_queue.hpp
  void arm(int descriptor, readiness condition);
  void arm(outside kind) noexcept;
  void arm(detail::watched_descriptor& socket, readiness condition) noexcept;

  // Call it with the queue's lock held. Only a wait that another thread can end is no deadlock.
  void arm(shared_wait_queue& queue, bool woken_from_outside = true) noexcept;

  // Brings the step for arm(outside). Call it once, from any thread, and touch nothing after it.
  void wake_from_outside() noexcept;

  // Outcomes. See also operation<T>::succeed.
  void fail(std::error_code error) noexcept;
  void fail(std::exception_ptr exception) noexcept;
  void give_way() noexcept;

  // Tells the trace how many bytes a step has moved. The bytes themselves never go there.
  void note_bytes(trace::direction way, std::size_t count) noexcept {
    if (trace::is_on()) trace_bytes(way, count);
  }

  [[nodiscard]] bool is_armed() const noexcept { return has_source() || waits_for_parts_; }
  [[nodiscard]] stop_reason cancel_reason() const noexcept { return cancelling_; }

  // For the operations that are made of other operations or of tasks.
  void publish_success() noexcept {
    ending_.succeed();
    published();
  }
  void publish(const detail::ending& how) noexcept;
  void wait_for_parts() noexcept { waits_for_parts_ = true; }
  void arm_for_child() noexcept;
  [[nodiscard]] bool is_armed_for_child() const noexcept { return source_ == source::child; }
  void schedule_step() noexcept;
  [[nodiscard]] detail::operation_owner& owner() const noexcept { return *owner_; }
  [[nodiscard]] detail::scheduler_core& scheduler() const noexcept { return *scheduler_; }

 private:
  friend class wait_queue;
  friend class shared_wait_queue;
  friend class detail::timer_queue;
  friend class detail::scheduler_core;
  friend class detail::list<operation_base, detail::job>;

  enum class source : std::uint8_t { none, queue, shared_queue, readiness, outside, child };
  static constexpr std::uint32_t no_timer = 0;

  // Each of these two returns whether the operation has ended.
  template <class Op>
  [[gnu::always_inline]] static bool step(Op& provider, wake why) noexcept {
    operation_base& self = provider;
    self.is_stepping_ = true;
    try {
      static_cast<operation_base&>(provider).drive(why);
    } catch (...) {
      self.fail_with_current_exception();
    }
    if (!self.has_ended() && (!self.is_armed() || self.cancelling_ != stop_reason::none))
      self.review_open_step();
    return self.conclude_step();
  }
  bool conclude_step() noexcept {
    is_stepping_ = false;
    if (!has_ended()) return false;
    if (has_source()) disarm();
    if (trace::is_on()) trace_end();
    return true;
  }

  // The owner hears of the end only once the step is over, so it never finds a provider half-way.
  void published() noexcept {
    if (!is_stepping_) announce();
  }
  void announce() noexcept;

  [[nodiscard]] bool has_source() const noexcept {
    return source_ != source::none || timer_position_ != no_timer;
  }

  bool survives_cancelled_start(stop_reason why) noexcept;
  void fail_with_current_exception() noexcept;
  void review_open_step() noexcept;
  void run_job() noexcept final;

  inline void succeed_in_queue() noexcept;
  void deadline_passed() noexcept;
  void take_step(wake why) noexcept;
  void armed(source kind) noexcept {
    if (source_ != source::none) [[unlikely]]
      refuse_misuse("armed for two sources at once, and only a deadline can stand beside another");
    source_ = kind;
    if (trace::is_on()) trace_source();
  }
  bool leave_shared_queue() noexcept;
  void leave_source() noexcept;
  void disarm() noexcept;
  [[nodiscard]] wake cause() const noexcept;

  void trace_start(stop_reason stop) noexcept;
  void trace_source() noexcept;
  void trace_sources_afresh() noexcept;
  void trace_deadline(time_point deadline) noexcept;
  void trace_cancelling(stop_reason why, std::source_location site) noexcept;
  void trace_woken() noexcept;
  void trace_bytes(trace::direction way, std::size_t count) noexcept;
  void trace_end() noexcept;
  [[noreturn]] void refuse_second_start(std::source_location site) const;
  [[noreturn]] void refuse_misuse(const char* what) const noexcept;

  detail::operation_owner* owner_ = nullptr;
  detail::scheduler_core* scheduler_ = nullptr;
  std::source_location site_;
  trace::identity<trace::operation_id> id_;
  // Kept, as the object may be destroyed once it has served us.
  trace::identity<trace::object_id> traced_object_;
  detail::ending ending_;
  union {
    std::recursive_mutex* guard = nullptr;  // of a shared queue
    int descriptor;
    outside kind;
  } source_detail_;
  std::uint32_t timer_position_ = no_timer;  // in the scheduler's timer queue, counted from 1
  source source_ = source::none;
  stop_reason cancelling_ = stop_reason::none;
  bool is_in_shared_queue_ = false;  // guarded by that queue's lock
  bool is_stepping_ = false;
  bool is_due_ = false;  // its source has fired, and it is on the scheduler's list of jobs
  bool waits_for_parts_ = false;
  bool waits_to_write_ = false;
  bool keeps_scheduler_waiting_ = false;
  bool holds_clock_ = false;
  [[maybe_unused]] std::array<bool, 3> padding_{};  // with no hole, making one is a few wide stores
};

// The base of a provider whose operation gives a T.
template <class T = void, class Base = operation_base>
class operation : public Base {
 public:
  using value_type = T;

  // For the owner, once the operation has succeeded.
  stored<T> take_value() { return std::move(*value_); }

 protected:
  using Base::Base;
  operation() = default;
  operation(operation&& other) noexcept : Base(std::move(other)) {}
  ~operation() = default;

  template <class... Args>
  void succeed(Args&&... args) {
    value_.emplace(std::forward<Args>(args)...);
    this->publish_success();
  }

  // For a value that another operation hands over while this one waits. See wait_queue.
  std::optional<stored<T>>& value() noexcept { return value_; }

  [[nodiscard]] bool yields_value() const noexcept override { return !std::is_void_v<T>; }

 private:
  std::optional<stored<T>> value_;
};

template <class Op>
concept an_operation = std::derived_from<std::remove_cvref_t<Op>, operation_base>;

namespace detail {

template <class Op>
using value_of = typename std::remove_cvref_t<Op>::value_type;

// The value of an operation that has ended, or else the exception that its outcome stands for.
template <class Op>
value_of<Op> collect(Op& ended, std::source_location site) {
  ended.ending().check(site);
  return static_cast<value_of<Op>>(ended.take_value());
}

template <class Op>
result<value_of<Op>> collect_result(Op& ended) {
  if (!ended.ending().succeeded()) return {ended.ending(), std::nullopt};
  return {ended.ending(), std::optional<stored<value_of<Op>>>(std::in_place, ended.take_value())};
}

}  // namespace detail
}  // namespace orrery
