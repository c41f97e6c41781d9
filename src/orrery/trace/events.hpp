// The table of trace events. The writer, the reader, JSON and docs/trace-format.md follow from it.
//
// A STEP is something that happened. A NOTE is bookkeeping between steps. Where an event names no
// actor, the actor is the task that is running on the thread that wrote it. Codes are stored in
// traces: never reuse one.
#pragma once

#include <cstdint>
#include <string_view>

#include "orrery/trace/vocabulary.hpp"

namespace orrery::trace {

using number = std::uint64_t;
using text = std::string_view;

// clang-format off
#define ORRERY_EVENTS(STEP, NOTE, F)                                                               \
  NOTE(1, thread_began, "A thread writes its first event.", F(thread_role, role))                  \
  NOTE(2, tick, "Real time has moved on by this many nanoseconds.", F(number, elapsed))            \
  NOTE(3, site_defined, "Gives a line of source its number.",                                      \
       F(site_id, site) F(text, file) F(number, line) F(text, function))                           \
  NOTE(4, label_defined, "Gives a kind of operation its number.", F(label_id, label) F(text, name))\
  NOTE(5, source_file, "The text of a source file.", F(text, path) F(text, contents))              \
  NOTE(6, recording_ended, "Nothing more was recorded.", F(ending, why))                           \
  NOTE(7, program_exited, "How the recorded program ended: a signal, or else its status.",         \
       F(number, status) F(number, signal))                                                        \
  NOTE(8, thread_switched, "The events that follow are this thread's. Made by the reader.",        \
       F(number, thread))                                                                          \
  STEP(9, gap, "Events were lost here. Made by the reader.", F(number, chunks))                    \
                                                                                                   \
  NOTE(10, snapshot_began, "A scheduler describes all it has. Until the end, nothing is a step.",  \
       F(object_id, scheduler) F(bool, simulated) F(number, clock))                                \
  NOTE(11, snapshot_task, "A task that has started and not ended. Ready ones come in order.",      \
       F(task_id, task) F(site_id, function) F(text, name) F(task_state, state)                    \
       F(task_role, role) F(object_id, scope) F(operation_id, operation) F(site_id, started_at)    \
       F(site_id, site) F(operation_id, waiting_on) F(bool, told_to_stop))                         \
  NOTE(12, snapshot_frame, "A child that the task is inside, outermost first.",                    \
       F(task_id, task) F(task_id, child) F(site_id, function) F(text, name) F(site_id, site))     \
  NOTE(13, snapshot_operation, "An operation that is active, or holds a slot.",                    \
       F(operation_id, operation) F(label_id, label) F(site_id, site) F(task_id, owner)            \
       F(operation_id, parent) F(object_id, object) F(task_id, task) F(outcome, result)            \
       F(stop_reason, cancelling))                                                                 \
  NOTE(14, snapshot_slot, "A slot that has been used.",                                            \
       F(object_id, set) F(number, slot) F(number, generation) F(operation_id, operation)          \
       F(bool, reported))                                                                          \
  NOTE(15, snapshot_ended, "The description is whole.", F(object_id, scheduler))                   \
                                                                                                   \
  STEP(120, state_learned, "A snapshot has told what the reader did not know. Made by the reader.",\
       F(object_id, scheduler))                                                                    \
  NOTE(121, scheduler_stuck, "As the trace ended, a turn that began here had lasted this long.",   \
       F(text, scheduler) F(text, function) F(text, file) F(number, line) F(number, seconds))      \
  NOTE(122, breakpoint_hit, "The step before this paused the process.", F(break_cause, cause))     \
  NOTE(123, task_arrived, "Says again what a task is, as a scheduler takes it from its inbox.",    \
       F(task_id, task) F(site_id, function) F(text, name))                                        \
                                                                                                   \
  STEP(20, scheduler_started, "run() begins on this thread, with its clock at this reading.",      \
       F(object_id, scheduler) F(bool, simulated) F(number, clock) F(bool, seeded) F(number, seed))\
  STEP(21, scheduler_finished, "run() returns.", F(object_id, scheduler))                          \
  STEP(22, clock_jumped, "The simulated clock jumps ahead by this many nanoseconds.",              \
       F(number, by))                                                                              \
                                                                                                   \
  STEP(30, task_created, "A task function is called. None of its body has run.",                   \
       F(task_id, task) F(site_id, function))                                                      \
  STEP(31, task_named, "A task is given a name.", F(task_id, task) F(text, name))                  \
  STEP(32, task_dropped, "A task is destroyed without ever having started.", F(task_id, task))     \
  STEP(33, task_sent, "A task is put into a scheduler's inbox.",                                   \
       F(task_id, task) F(object_id, scheduler) F(site_id, site))                                  \
  STEP(34, task_started, "A task joins the ready queue: at the front, if it is to run at once.",   \
       F(task_id, task) F(task_role, role) F(object_id, scope) F(operation_id, operation)          \
       F(site_id, site) F(bool, at_once))                                                          \
  STEP(35, task_resumed, "The scheduler runs a ready task.", F(task_id, task))                     \
  STEP(36, child_awaited, "A child runs as a new frame of the running task.",                      \
       F(task_id, child) F(site_id, site))                                                         \
  STEP(37, child_ended, "The innermost frame ends, and its parent goes on.", F(outcome, result))   \
  STEP(38, exception_escaped, "An exception other than `cancelled` leaves the innermost frame.",   \
       F(text, message))                                                                           \
  STEP(39, task_yielded, "The task goes to the back of the ready queue.",                          \
       F(site_id, site) F(bool, out_of_budget))                                                    \
  STEP(40, task_waits, "The task suspends until this operation ends.", F(operation_id, operation)) \
  STEP(41, task_told_to_stop, "A stop request reaches a task.",                                    \
       F(task_id, task) F(stop_reason, why))                                                       \
  STEP(42, cancellation_thrown, "`cancelled` is thrown in the task.", F(site_id, site))            \
  STEP(43, task_ended, "The task ends.", F(outcome, result))                                       \
  STEP(44, borrow_noted, "A spawned task refers to memory in another task's frame.",               \
       F(task_id, task) F(task_id, lender))                                                        \
  STEP(45, value_dropped, "A delivered value is destroyed unread.",                                \
       F(task_id, task) F(label_id, label))                                                        \
  STEP(46, error_dropped, "An exception has nobody to go to.", F(task_id, task) F(text, message))  \
  STEP(47, task_detached, "A task lost a when_any, and runs on in its scope.", F(task_id, task))   \
                                                                                                   \
  STEP(50, operation_started, "An operation on an object or a task starts, in a slot if in a set.",\
       F(operation_id, operation) F(label_id, label) F(site_id, site) F(operation_id, parent)      \
       F(object_id, object) F(task_id, task) F(object_id, set) F(number, slot))                    \
  STEP(51, operation_armed, "It waits for a source, or none. Detail: time left, or a descriptor.", \
       F(operation_id, operation) F(source, on) F(number, detail))                                 \
  STEP(52, operation_woken, "Its source is ready, and its scheduler will give it a step.",         \
       F(operation_id, operation))                                                                 \
  STEP(53, operation_cancelling, "It is asked to give way.",                                       \
       F(operation_id, operation) F(stop_reason, why) F(site_id, site))                            \
  STEP(54, shield_held, "A shield keeps a stop request from the work inside it.",                  \
       F(operation_id, operation))                                                                 \
  STEP(55, operation_ended, "It publishes its outcome. A task that waits on it becomes ready.",    \
       F(operation_id, operation) F(outcome, result) F(text, error))                               \
  STEP(56, work_began, "A pool worker calls an offloaded function.", F(operation_id, operation))   \
  STEP(57, work_ended, "The offloaded function returns.", F(operation_id, operation))              \
  STEP(58, drain_blocked, "A destructor blocks the thread until this operation lets go.",          \
       F(operation_id, operation))                                                                 \
                                                                                                   \
  STEP(60, object_opened, "An object is first used. Level: items, permits or buffers it has.",     \
       F(object_id, object) F(object_kind, kind) F(text, name) F(site_id, site)                    \
       F(object_id, scheduler) F(task_id, holder) F(number, capacity) F(number, level)             \
       F(number, items_sent) F(bool, closed) F(bool, stopping))                                    \
  STEP(61, object_stopping, "A scheduler, scope or set begins to stop what is in it.",             \
       F(object_id, object) F(stop_reason, why) F(site_id, site))                                  \
  STEP(62, object_closed, "A scope, channel, socket or file takes nothing new.",                   \
       F(object_id, object) F(site_id, site))                                                      \
  STEP(63, object_ended, "An object is joined or destroyed.", F(object_id, object))                \
  STEP(64, spawn_refused, "A closed scope, or a scheduler that has shut down, turns a task away.", \
       F(task_id, task) F(object_id, by) F(site_id, site))                                         \
                                                                                                   \
  NOTE(140, task_chosen, "A schedule picks the task at this place, from 0, among so many ready.",  \
       F(number, position) F(number, among))                                                       \
  NOTE(141, turn_dragged, "In its latest turn the task has computed, and slept, at least so long.",\
       F(task_id, task) F(number, computing) F(number, asleep))                                    \
  NOTE(142, process_stalled, "The process has just stood still for this many nanoseconds.",        \
       F(number, length))                                                                          \
  NOTE(143, cancellation_kept, "as_result turns a child's cancellation into a value.",             \
       F(task_id, task))                                                                           \
  STEP(144, scope_abandoned, "An async_scope is destroyed unjoined.", F(object_id, scope))         \
  STEP(145, set_overflowed, "A start finds no free slot.", F(object_id, set) F(site_id, site))     \
  STEP(146, borrow_refused, "A spawn is refused, for the task would outlive what it borrows.",     \
       F(task_id, task) F(task_id, lender) F(site_id, site))                                       \
                                                                                                   \
  STEP(70, gate_wired, "A gate watches these slots, one bit each, for this many to end.",          \
       F(operation_id, operation) F(number, members) F(number, required) F(bool, successes_only))  \
  STEP(71, batch_reported, "A wait reports these slots, one bit each.",                            \
       F(object_id, set) F(number, slots))                                                         \
  STEP(72, slot_freed, "A slot is free again.",                                                    \
       F(object_id, set) F(number, slot) F(slot_release, how) F(site_id, site))                    \
                                                                                                   \
  STEP(80, item_sent, "A channel takes its nth item: from this waiting send, if one is named.",    \
       F(object_id, channel) F(number, item) F(operation_id, operation))                           \
  STEP(81, item_received, "A channel gives out its nth item: to this waiting receive, if named.",  \
       F(object_id, channel) F(number, item) F(operation_id, operation))                           \
  STEP(82, permit_taken, "A lock or a permit goes to a task.",                                     \
       F(object_id, object) F(task_id, task) F(number, left))                                      \
  STEP(83, permit_returned, "A lock or a permit comes back.", F(object_id, object) F(number, left))\
  STEP(84, event_changed, "An event is set or reset.", F(object_id, object) F(bool, is_set))       \
  STEP(85, buffer_moved, "A buffer has a new owner. For the kernel, `owner` is the operation.",    \
       F(object_id, pool) F(number, buffer) F(buffer_place, to) F(number, owner))                  \
                                                                                                   \
  STEP(100, bytes_moved, "An operation has received or read, or sent or written, this many.",      \
       F(operation_id, operation) F(direction, way) F(number, count))                              \
  STEP(101, lease_changed, "A stream's lease. One that is held within a single step is left out.", \
       F(object_id, object) F(direction, way) F(operation_id, operation) F(lease_change, change))  \
  STEP(102, security_changed, "A stream's TLS moves on.", F(object_id, object) F(security, to))    \
  STEP(103, direction_ended, "No more bytes will go this way on a stream.",                        \
       F(object_id, object) F(direction, way) F(direction_state, how))                             \
  STEP(104, operation_backs_off, "It meets an error that may pass, and will try again.",           \
       F(operation_id, operation) F(text, error))                                                  \
                                                                                                   \
  NOTE(160, notes_began, "A teacher's notes follow, in this version of their format.",             \
       F(number, version) F(text, title))                                                          \
  NOTE(161, step_noted, "What a teacher has put on one step.",                                     \
       F(number, step) F(text, chapter) F(text, bookmark) F(text, panel) F(text, note)             \
       F(text, speaker))                                                                           \
  NOTE(162, question_asked, "At that step. One choice a line; the answer counts from 1, or is 0.", \
       F(text, prompt) F(text, choices) F(number, answer) F(text, why))                            \
  NOTE(163, lesson_text, "The lesson that the program belongs to.", F(text, markdown))             \
                                                                                                   \
  STEP(90, printed, "print()", F(text, line) F(site_id, site))                                     \
  STEP(91, watched, "watch()", F(text, name) F(text, value) F(site_id, site))                      \
  STEP(92, marked, "mark()", F(text, note) F(site_id, site))
// clang-format on

// Each row becomes a struct, with `each_field` to visit its fields by name. The table is read
// twice because a row's fields are wanted once as members and once as calls.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations
#define ORRERY_MEMBER(type, field) type field{};
#define ORRERY_STRUCT(step, number, title, summary, members) \
  struct title {                                             \
    static constexpr std::uint8_t event_code = number;       \
    static constexpr bool is_step = step;                    \
    static constexpr text event_name = #title;               \
    static constexpr text event_summary = summary;           \
    members                                                  \
  };
#define ORRERY_STEP_STRUCT(...) ORRERY_STRUCT(true, __VA_ARGS__)
#define ORRERY_NOTE_STRUCT(...) ORRERY_STRUCT(false, __VA_ARGS__)
ORRERY_EVENTS(ORRERY_STEP_STRUCT, ORRERY_NOTE_STRUCT, ORRERY_MEMBER)

#define ORRERY_VISIT(type, field) visit(#field, #type, event.field);
#define ORRERY_EACH_FIELD(number, title, summary, visits)                        \
  template <class Visitor>                                                       \
  [[gnu::always_inline]] inline void each_field(title& event, Visitor&& visit) { \
    visits                                                                       \
  }
ORRERY_EVENTS(ORRERY_EACH_FIELD, ORRERY_EACH_FIELD, ORRERY_VISIT)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace orrery::trace
