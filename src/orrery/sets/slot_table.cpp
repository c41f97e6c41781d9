#include "orrery/sets/slot_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "orrery/core/scheduler_core.hpp"
#include "orrery/core/wait_queue.hpp"
#include "orrery/sets/gate.hpp"
#include "orrery/sets/holder.hpp"
#include "orrery/sets/set_wait.hpp"
#include "orrery/trace/record.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery::detail {

// A gate is newer than its members, so this order reaches every gate before what it depends on.
template <class Action>
void slot_table::newest_first(slot_mask chosen, Action action) noexcept {
  while ((chosen &= masks_.used) != 0) {
    std::size_t newest = first_of(chosen);
    for (slot_mask rest = chosen; rest != 0; rest &= rest - 1) {
      if (slots_[first_of(rest)].serial > slots_[newest].serial) newest = first_of(rest);
    }
    chosen &= ~bit_of(newest);
    action(*slots_[newest].occupant);
  }
}

slot_table::~slot_table() {
  if (waiter != nullptr) destroyed_with_waiter(*this, *waiter);
  newest_first(masks_.used & ~masks_.hidden, [](holder& left) { left.abandon(); });
  if (is_linked()) unlink();
  trace_ended();
}

void slot_table::bind(std::source_location site) {
  if (scheduler_ != nullptr || this_thread.scheduler == nullptr) {
    throw usage_error(fmt::format(
        "{} was used at {}, {}.\n  A set is for the tasks of one scheduler.", title(),
        trace::place_of(site),
        scheduler_ != nullptr ? "outside the scheduler that it belongs to" : "outside any task"));
  }
  scheduler_ = this_thread.scheduler;
  scheduler_->adopt(*this);
  opener_ = task_mention::of_running_task();
}

void slot_table::occupy(std::size_t index, holder& occupant, bool hidden) noexcept {
  slot& taken = slots_[index];
  taken = {&occupant, taken.generation + 1, ++serial_, task_mention::of_running_task()};
  masks_.used |= bit_of(index);
  masks_.active |= bit_of(index);
  if (hidden) masks_.hidden |= bit_of(index);
  if (trace::is_on() && count_of(masks_.used) == slots_.size()) {
    id();  // which may be a step of its own
    if (trace::stream* out = trace::stream::of_this_thread()) out->note_full_set();
  }
}

// Recurs through gates of gates, so at most 64 deep.
void slot_table::operation_ended(std::size_t index, outcome result) noexcept {
  const slot_mask bit = bit_of(index);
  masks_.active &= ~bit;
  if ((masks_.hidden & bit) != 0) return;
  masks_.unreported |= bit;
  if (result == outcome::succeeded) masks_.succeeded |= bit;
  if (result == outcome::failed) masks_.failed |= bit;

  // The waiter looks last, so that a gate is in the same batch as the member that opened it.
  ++ending_depth_;
  for (slot_mask gates = gates_that_need(index); gates != 0; gates &= gates - 1) {
    if ((masks_.active & bit_of(first_of(gates))) != 0) gate_in(first_of(gates)).review();
  }
  if (--ending_depth_ == 0 && waiter != nullptr) waiter->review();
}

void slot_table::release(std::size_t index, trace::slot_release how,
                         std::source_location site) noexcept {
  if (trace::is_on()) trace::record(trace::slot_freed{id(), index, how, trace::site_of(site)});
  slots_[index].occupant = nullptr;
  const slot_mask others = ~bit_of(index);
  const bool was_unreported = (masks_.unreported & ~others) != 0;
  masks_ = {masks_.used & others,      masks_.active & others,    masks_.hidden & others,
            masks_.gates & others,     masks_.succeeded & others, masks_.failed & others,
            masks_.unreported & others};
  // Another task has taken a completion that the waiter was counting on.
  if (was_unreported && waiter != nullptr) waiter->review();
}

void slot_table::cancel_all(stop_reason why, std::source_location site) noexcept {
  if (masks_.active == 0) return;
  trace_stopping(pierces_shields(why) ? stop_reason::inherited : why, site);
  const auto cancel = [why](holder& active) {
    active.operation().request_cancel(passed_down(why));
  };
  newest_first(masks_.active & masks_.gates, cancel);
  for (slot_mask rest = masks_.active & ~masks_.hidden; (rest &= masks_.active) != 0;
       rest &= rest - 1) {
    cancel(*slots_[first_of(rest)].occupant);
  }
}

slot_mask slot_table::take_unreported() noexcept {
  if (trace::is_on()) trace::record(trace::batch_reported{id(), masks_.unreported});
  return std::exchange(masks_.unreported, 0);
}

gate_operation& slot_table::gate_in(std::size_t index) const noexcept {
  return static_cast<gate_operation&>(slots_[index].occupant->operation());
}

slot_mask slot_table::gates_that_need(std::size_t index) const noexcept {
  slot_mask needing = 0;
  for (slot_mask gates = masks_.gates & masks_.active; gates != 0; gates &= gates - 1) {
    if ((gate_in(first_of(gates)).members() & bit_of(index)) != 0)
      needing |= bit_of(first_of(gates));
  }
  return needing;
}

void slot_table::cancel_gates_that_need(std::size_t index) noexcept {
  newest_first(gates_that_need(index),
               [](holder& gate) { gate.operation().request_cancel(stop_reason::abandoned); });
}

void slot_table::refuse_if_gate_needs(std::size_t index, std::source_location site) const {
  const slot_mask gates = gates_that_need(index);
  if (gates == 0) return;
  throw usage_error(
      fmt::format("the {} in slot {} of {} can't be collected at {}: the gate started at {} still "
                  "depends on it.\n"
                  "  Wait until the gate has ended, or cancel the gate. See lesson 11.",
                  slots_[index].occupant->operation().label(), index, title(),
                  trace::place_of(site), trace::place_of(gate_in(first_of(gates)).site())));
}

void slot_table::refuse_when_full(std::source_location site) {
  if (trace::is_on()) trace::record(trace::set_overflowed{id(), trace::site_of(site)});
  std::string message = fmt::format(
      "{} is full at {}: {} in use.\n", title(), trace::place_of(site),
      slots_.size() == 1 ? "its one slot is" : fmt::format("all {} slots are", slots_.size()));
  if (const slot_mask ended = masks_.used & ~masks_.active & ~masks_.hidden; ended != 0) {
    const operation_base& forgotten = slots_[first_of(ended)].occupant->operation();
    message +=
        fmt::format("  The {} in slot {} ({}) has ended, but finish() was never called on it.\n",
                    forgotten.label(), first_of(ended), trace::place_of(forgotten.site()));
  }
  throw capacity_error(message +
                       "  A gate needs a slot too, and so does a hidden child. See lesson 10.");
}

// The set outlives its scheduler's run(), so nothing would drive its operations any more.
void slot_table::leave(scheduler_core& /*finished*/) noexcept {
  newest_first(masks_.active & ~masks_.hidden,
               [](holder& active) { active.operation().abandon(); });
  scheduler_ = nullptr;
}

object_figures slot_table::figures() noexcept {
  return {.capacity = slots_.size(), .holder = opener_.id()};
}

void slot_table::snapshot(scheduler_core& /*taker*/) noexcept {
  describe();
  // A hidden child belongs to its parent's task, whoever was running when it started.
  for (slot_mask visible = masks_.used & ~masks_.hidden; visible != 0; visible &= visible - 1) {
    slot& each = slots_[first_of(visible)];
    each.occupant->operation().snapshot(each.starter.id());
  }
  for (std::size_t index = 0; index < slots_.size() && slots_[index].generation > 0; ++index) {
    const slot& each = slots_[index];
    const bool reported =
        ((masks_.used & ~masks_.active & ~masks_.unreported & ~masks_.hidden) & bit_of(index)) != 0;
    trace::record(trace::snapshot_slot{
        id(), index, each.generation,
        each.occupant != nullptr ? each.occupant->operation().id() : trace::operation_id::none,
        reported});
  }
}

}  // namespace orrery::detail
