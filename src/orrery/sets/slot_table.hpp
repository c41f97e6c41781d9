// The slots of a completion set, and what is in them. completion_set.hpp is the part that programs
// use.
//
// A set has at most 64 slots, so each question about them (which are active, which have not been
// reported) is one word with a bit for each slot, and a wait's condition is a few instructions.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <source_location>
#include <span>
#include <string_view>

#include "orrery/core/operation.hpp"
#include "orrery/core/task_mention.hpp"
#include "orrery/core/traced_object.hpp"

namespace orrery::detail {

class holder;
class gate_operation;
class set_wait;

using slot_mask = std::uint64_t;

constexpr slot_mask bit_of(std::size_t slot) noexcept {
  return slot_mask{1} << slot;
}

constexpr std::size_t count_of(slot_mask slots) noexcept {
  return static_cast<std::size_t>(std::popcount(slots));
}

constexpr std::size_t first_of(slot_mask slots) noexcept {
  return static_cast<std::size_t>(std::countr_zero(slots));
}

struct slot {
  holder* occupant = nullptr;
  std::uint64_t generation = 0;  // how many operations the slot has had
  std::uint64_t serial = 0;      // how many the whole set had had when this one started
  task_mention starter;
};

class slot_table : public traced_object {
 public:
  // One bit for each slot that is so.
  struct masks {
    slot_mask used = 0;
    slot_mask active = 0;
    slot_mask hidden = 0;
    slot_mask gates = 0;
    slot_mask succeeded = 0;
    slot_mask failed = 0;
    slot_mask unreported = 0;
  };

  // Throws capacity_error, or usage_error on another scheduler. Changes nothing.
  std::size_t find_free_slot(std::source_location site) {
    claim(site);
    const auto free = static_cast<std::size_t>(std::countr_one(masks_.used));
    if (free >= slots_.size()) [[unlikely]]
      refuse_when_full(site);
    return free;
  }

  void occupy(std::size_t index, holder& occupant, bool hidden) noexcept;
  void mark_as_gate(std::size_t index) noexcept { masks_.gates |= bit_of(index); }
  void operation_ended(std::size_t index, outcome result) noexcept;
  void release(std::size_t index, trace::slot_release how, std::source_location site) noexcept;

  // Cancels what is active, gates first: a gate must not open because its members were cancelled.
  void cancel_all(stop_reason why, std::source_location site) noexcept;

  // Marks as reported, and returns, every completion that was not.
  slot_mask take_unreported() noexcept;

  // A set belongs to the scheduler that first uses it, until that one's run() returns.
  void claim(std::source_location site) {
    if (scheduler_ != this_thread.scheduler || scheduler_ == nullptr) [[unlikely]]
      bind(site);
  }
  void check_scheduler(std::source_location site) {
    if (scheduler_ != this_thread.scheduler && scheduler_ != nullptr) [[unlikely]]
      bind(site);
  }
  void check_no_gate_needs(std::size_t index, std::source_location site) const {
    if ((masks_.gates & masks_.active) != 0) refuse_if_gate_needs(index, site);
  }
  void cancel_gates_that_need(std::size_t index) noexcept;

  [[nodiscard]] const masks& state() const noexcept { return masks_; }
  [[nodiscard]] const slot& at(std::size_t index) const noexcept { return slots_[index]; }
  [[nodiscard]] std::uint64_t serial() const noexcept { return serial_; }

  set_wait* waiter = nullptr;

 protected:
  slot_table(std::span<slot> slots, std::string_view name, std::source_location site)
      : traced_object(object_kind::set, name, site), slots_(slots) {}

  // Abandons whatever is still in it.
  ~slot_table();

 private:
  void bind(std::source_location site);
  [[noreturn]] void refuse_when_full(std::source_location site);
  void refuse_if_gate_needs(std::size_t index, std::source_location site) const;
  [[nodiscard]] gate_operation& gate_in(std::size_t index) const noexcept;
  [[nodiscard]] slot_mask gates_that_need(std::size_t index) const noexcept;

  template <class Action>
  void newest_first(slot_mask chosen, Action action) noexcept;

  void snapshot(scheduler_core& taker) noexcept final;
  void leave(scheduler_core& finished) noexcept final;
  object_figures figures() noexcept final;
  [[nodiscard]] scheduler_core* home() const noexcept final { return scheduler_; }

  std::span<slot> slots_;
  masks masks_;
  std::uint64_t serial_ = 0;
  scheduler_core* scheduler_ = nullptr;
  task_mention opener_;
  int ending_depth_ = 0;  // a gate ends inside the end of its member
};

}  // namespace orrery::detail
