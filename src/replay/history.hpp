// The whole run at once: what the timeline, the slot rows and the drains are drawn from.
//
// Every list is in the order of its steps, so a view finds its part by binary search.
#pragma once

#include <cstddef>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "replay/state.hpp"

namespace orrery::replay {

// The step of something that had not happened when the recording ended.
inline constexpr step_number never = std::numeric_limits<step_number>::max();

// A stretch of one state. It lasts until the next span begins.
struct task_span {
  step_number begin = 0;
  task_state state = task_state::created;
  bool shielded = false;  // waiting on a shield
  label_id waiting_for{};
  site_id site{};
  cause woken_by;  // of a `ready` span
};

// A task that was started. One that was only awaited is a frame of its parent, and has no life
// here.
struct task_life {
  task_id id{};
  std::string name;
  task_role role = task_role::root;
  task_id parent{};
  std::vector<task_id> children;  // in the order they started
  object_id scope{};
  object_id scheduler{};
  label_id branch_of{};   // "race", "shield" and so on, if its role is `branch`
  bool shielded = false;  // a shield stands between it and its parent
  site_id started_at{};
  bool began_unseen = false;     // `started` is only when a snapshot first told of it
  std::vector<task_span> spans;  // never empty; the last is done, failed or cancelled if it ended
  step_number started = 0;
  step_number told_to_stop = never;
  step_number gave_way = never;         // when the operation it was waiting on ended as cancelled
  step_number unwound = never;          // when `cancelled` was first thrown in it
  step_number detached = never;         // when it lost a when_any
  step_number outlived_lender = never;  // when a frame that it borrows from ended
  step_number ended = never;
  std::optional<std::size_t> drain;  // the one that told it to stop
  std::string exception;             // what it failed with

  [[nodiscard]] const task_span& span_at(step_number step) const;
};

enum class slot_state : std::uint8_t { free, active, hidden_child, cancelling, uncollected };

// "free", "active", "hidden child", "cancelling" or "not collected".
const char* to_string(slot_state state);
slot_state slot_state_of(const operation* occupant);

struct slot_span {
  step_number begin = 0;
  slot_state state = slot_state::free;
  outcome result = outcome::pending;
  label_id label{};
  site_id site{};
  std::uint64_t generation = 0;
};

struct object_life {
  object_id id{};
  object_kind kind{};
  std::string name;  // as names.hpp gives it: `scope "kitchen"`
  site_id site{};
  task_id holder{};
  bool began_unseen = false;  // `opened` is only when a snapshot first told of it
  step_number opened = 0;
  step_number stopping = never;
  step_number ended = never;
  std::uint64_t high_water = 0;
  // The step at which each task first sent, released or set; and first received or acquired. Code
  // outside any task is there as no task.
  std::map<task_id, step_number> givers;
  std::map<task_id, step_number> takers;
  std::vector<std::vector<slot_span>> slots;  // of a set; a slot is free before its first span
};

// An operation that a drain cancelled directly and not by way of its task, or that the kernel had.
struct drained_operation {
  std::string name;
  site_id site{};
  step_number ended = never;
  outcome result = outcome::pending;
  bool held_by_kernel = false;  // it could not end until the kernel let go
  bool blocked_thread = false;  // a destructor waited for it
};

// One cancellation, from the request until the last thing it reached has ended. See drains.hpp.
struct drain {
  stop_reason reason = stop_reason::none;
  cause asked;
  site_id site{};
  std::string title;           // `breakfast #1 asks scope "kitchen" to stop`
  object_id object{};          // the scope, set or scheduler that was stopped, if one was
  std::vector<task_id> tasks;  // those it reached directly; the rest are their descendants
  std::vector<drained_operation> operations;
  step_number ended = never;
};

struct work_span {
  step_number begin = 0;
  step_number end = never;
  task_id task{};  // the task that ran, or that offloaded the work
};

struct thread_life {
  std::string name;  // "scheduler 1", `scheduler "io"`, "pool worker 2", "thread 3"
  std::vector<work_span> spans;
};

struct text_entry {
  step_number step = 0;
  task_id task{};
  site_id site{};
  std::string text;
};

struct history {
  std::map<task_id, task_life> tasks;
  std::map<object_id, object_life> objects;
  std::vector<thread_life> threads;
  std::vector<drain> drains;
  std::vector<text_entry> output;
  std::vector<text_entry> marks;
  std::vector<text_entry> exceptions;                      // each time one leaves a frame
  std::map<std::string, std::vector<text_entry>> watches;  // the values of each name
  std::vector<step_number> gaps;
  std::map<std::string, std::size_t> name_uses;  // how many started tasks have each name

  [[nodiscard]] const task_life* find(task_id id) const;
  [[nodiscard]] const object_life* find(object_id id) const;
};

// How many of these entries had happened by that step.
std::size_t count_until(const std::vector<text_entry>& entries, step_number step);

}  // namespace orrery::replay
