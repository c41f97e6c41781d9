// Everything that exists at one step of a recording.
//
// A state holds only what is alive. Tasks that have ended, output and drains are in the history,
// which covers the whole run.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "orrery/trace/vocabulary.hpp"

namespace orrery::replay {

using trace::buffer_place;
using trace::direction;
using trace::label_id;
using trace::object_id;
using trace::object_kind;
using trace::operation_id;
using trace::outcome;
using trace::security;
using trace::site_id;
using trace::stop_reason;
using trace::task_id;
using trace::task_role;
using trace::task_state;

inline bool is_scope(object_kind kind) {
  return kind == object_kind::scope || kind == object_kind::async_scope;
}

// It carries bytes both ways, and has a lease for each.
inline bool is_stream(object_kind kind) {
  return kind == object_kind::socket || kind == object_kind::connection ||
         kind == object_kind::tls_stream;
}

// What its operations wait for comes from outside the program.
inline bool is_io(object_kind kind) {
  return kind >= object_kind::socket && kind <= object_kind::signal_set;
}

// Step N is the state after N events, so at step 0 nothing has happened yet.
using step_number = std::uint32_t;

// Time since the run began: simulated if the first scheduler's clock was, and otherwise real.
using run_time = std::chrono::nanoseconds;

// Of an event's count of nanoseconds, which may be more than fits.
inline run_time as_run_time(std::uint64_t nanoseconds) {
  return nanoseconds > INT64_MAX ? run_time::max() : run_time(nanoseconds);
}

// Threads are numbered from 0 in the order they first appear.
using thread_index = std::uint32_t;

// A child task that was awaited, and so runs as part of the task that awaited it.
struct frame {
  task_id id{};
  site_id function{};
  std::string name;  // empty unless the program gave one
  site_id awaited_at{};
};

// Who did something: a task, or else the scheduler, a timer or plain code on that thread.
struct cause {
  step_number step = 0;  // 0 where it is not known
  thread_index thread = 0;
  task_id task{};
};

struct task {
  task_id id{};
  site_id function{};
  std::string name;  // empty unless the program gave one; see name_of() in names.hpp
  task_state state = task_state::created;
  task_role role = task_role::root;
  object_id scheduler{};      // set while still `created` if the task is in that scheduler's inbox
  object_id scope{};          // the scope it is the body or a child of
  operation_id operation{};   // the operation it is a branch of
  site_id started_at{};       // the spawn, start or co_await that started it
  site_id site{};             // where it is, or was last seen
  std::vector<frame> frames;  // the children it is inside, outermost first
  operation_id waiting_on{};
  bool told_to_stop = false;
  std::int64_t queue_position = 0;  // ready tasks run in the order of this number

  // Snapshots don't carry the rest, so after a gap it is unknown until it next happens.
  step_number since = 0;   // when it entered its present state
  cause woken_by;          // who last made it ready, or who made it, while it is `created`
  std::string exception;   // on its way up through the frames; cleared when the task next suspends
  bool unwinding = false;  // `cancelled` has been thrown since the task was last resumed
  bool detached = false;   // it lost a when_any, and runs on
  task_id lender{};        // it refers to memory in this frame
};

struct gate {
  std::uint64_t members = 0;  // one bit a slot
  std::uint64_t required = 0;
  bool successes_only = false;
};

// Stays in the state while it is active, and after that for as long as it holds a slot.
struct operation {
  operation_id id{};
  label_id label{};
  site_id site{};
  task_id owner{};
  operation_id parent{};  // it is a branch of this one, or its hidden child if it has a slot
  std::vector<operation_id> children;  // may name some that have ended and left the state
  object_id object{};                  // what it works on: a channel, a lock, a scope, a set
  task_id task{};                      // the task it runs or waits for
  object_id set{};
  std::uint32_t slot = 0;
  outcome result = outcome::pending;
  stop_reason cancelling = stop_reason::none;
  trace::source armed = trace::source::none;  // the last source other than a deadline
  std::uint64_t descriptor = 0;               // if it is armed for readiness
  std::optional<run_time> deadline;
  std::optional<replay::gate> gate;

  step_number since = 0;
  cause woken_by;  // set while its next step is due
  std::string error;
  bool shield_held = false;

  // False for one that has only just started, or has been served already.
  [[nodiscard]] bool is_queued() const {
    return armed != trace::source::none && woken_by.step == 0;
  }
  [[nodiscard]] bool is_in_kernel() const { return armed == trace::source::kernel && is_queued(); }
};

struct slot {
  operation_id operation{};  // none when the slot is free
  std::uint64_t generation = 0;
  bool reported = false;  // a wait has returned it
};

struct buffer_owner {
  buffer_place place = buffer_place::pool;
  std::uint64_t id = 0;  // a task_id, operation_id or object_id, as `place` says
};

// One direction of a stream.
struct stream_side {
  operation_id holder{};         // of its lease
  std::set<operation_id> queue;  // for its lease, in order of arrival
  trace::direction_state state = trace::direction_state::open;
};

// The bytes that went one way in a TLS handshake, before it was the other side's turn.
struct handshake_turn {
  direction way{};
  std::uint64_t bytes = 0;
};

struct object {
  object_id id{};
  object_kind kind{};
  std::string name;  // empty unless the program gave one
  site_id site{};
  object_id scheduler{};  // none for what any thread may use
  task_id holder{};       // who opened a scope or a set; who holds a mutex
  std::uint64_t capacity = 0;
  // Tasks in a scope, items in a channel, free permits or buffers, slots in use, 1 for a set event.
  std::uint64_t level = 0;
  std::uint64_t high_water = 0;
  std::uint64_t items_sent = 0;  // a channel holds the items numbered up to this one
  bool closed = false;
  bool stopping = false;
  std::set<task_id> members;  // of a scope, with its body
  std::vector<replay::slot> slots;
  std::map<std::uint64_t, buffer_owner> buffers;  // those that are out of the pool

  // Of a stream. Snapshots don't carry the turns.
  std::array<stream_side, 2> sides;
  replay::security security = security::plain;
  std::vector<handshake_turn> turns;

  stream_side& side(direction way) { return sides[static_cast<std::size_t>(way)]; }
  [[nodiscard]] const stream_side& side(direction way) const {
    return sides[static_cast<std::size_t>(way)];
  }
};

struct thread {
  trace::thread_role role = trace::thread_role::plain;
  object_id scheduler{};   // the one that is running on it
  task_id running{};       // none between two resumptions
  operation_id working{};  // the offload that a pool worker is running
  run_time real_time{};    // since recording began
  run_time clock{};        // what its scheduler's simulated clock reads, as a run_time
  bool in_doubt = false;   // events were lost, and no snapshot has come since
};

struct state {
  step_number step = 0;
  run_time time{};
  thread_index acting_thread = 0;  // the thread that took this step
  std::vector<thread> threads;
  std::map<task_id, task> tasks;
  std::map<operation_id, operation> operations;  // waiters of one object are in order of arrival
  std::map<object_id, object> objects;

  // Each gives null for what does not exist at this step.
  [[nodiscard]] const task* find(task_id id) const;
  [[nodiscard]] const operation* find(operation_id id) const;
  [[nodiscard]] const object* find(object_id id) const;
  [[nodiscard]] const task* acting_task() const;

  // The ready tasks, the next to run first.
  [[nodiscard]] std::vector<const task*> ready_queue() const;

  // The task that this one runs under: the owner of its operation, or the holder of its scope.
  [[nodiscard]] task_id parent_of(const task& child) const;

  [[nodiscard]] bool in_doubt() const;
};

// Whether the operation's scheduler is another than that of the thread which took this step.
bool is_on_another_thread(const state& now, const operation& op);

// The side of a stream whose lease this operation queues for, or null.
const stream_side* lease_awaited_by(const state& now, const operation& waiter);

// The operation in that slot, or null.
const operation* occupant_of(const state& now, object_id set, std::uint64_t slot);

// The operations that queue for each object, in order of arrival.
class waiter_table {
 public:
  waiter_table() = default;
  explicit waiter_table(const state& now);

  [[nodiscard]] const std::vector<const operation*>& of(object_id id) const;

 private:
  std::map<object_id, std::vector<const operation*>> queues_;
};

// How far a gate has come, from the state of its members.
struct gate_progress {
  std::uint64_t met = 0;  // members that count towards `required`
  std::uint64_t active = 0;
  bool impossible = false;
};
gate_progress progress_of(const state& now, const operation& gate);

}  // namespace orrery::replay
