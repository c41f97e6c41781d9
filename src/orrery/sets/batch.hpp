// Some operations of one set that have ended: what a wait reports, and what a gate gives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>

#include "orrery/sets/holder.hpp"

namespace orrery {

struct completion {
  std::size_t slot = 0;
  orrery::outcome outcome = outcome::pending;

  bool operator==(const completion&) const = default;
};

// A copy of a few bit masks: it stays as it is while the set moves on.
class batch {
 public:
  class iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = completion;
    using difference_type = std::ptrdiff_t;

    iterator() = default;
    iterator(const batch& whole, detail::slot_mask rest) noexcept : whole_(&whole), rest_(rest) {}

    completion operator*() const noexcept {
      const std::size_t slot = detail::first_of(rest_);
      if ((whole_->succeeded_ & detail::bit_of(slot)) != 0) return {slot, outcome::succeeded};
      return {slot,
              (whole_->failed_ & detail::bit_of(slot)) != 0 ? outcome::failed : outcome::cancelled};
    }
    iterator& operator++() noexcept {
      rest_ &= rest_ - 1;
      return *this;
    }
    void operator++(int) noexcept { ++*this; }
    bool operator==(const iterator& other) const noexcept { return rest_ == other.rest_; }

   private:
    const batch* whole_ = nullptr;
    detail::slot_mask rest_ = 0;
  };

  batch() = default;
  batch(const detail::slot_table& set, detail::slot_mask slots) noexcept
      : set_(&set),
        serial_(set.serial()),
        slots_(slots),
        succeeded_(set.state().succeeded & slots),
        failed_(set.state().failed & slots) {}

  [[nodiscard]] bool empty() const noexcept { return slots_ == 0; }
  [[nodiscard]] std::size_t size() const noexcept { return detail::count_of(slots_); }
  [[nodiscard]] std::size_t successes() const noexcept { return detail::count_of(succeeded_); }

  // In slot order.
  [[nodiscard]] iterator begin() const noexcept { return {*this, slots_}; }
  [[nodiscard]] iterator end() const noexcept { return {*this, 0}; }

  // False for an operation that has taken over a slot since, and for a holder that is empty.
  [[nodiscard]] bool contains(operation_ref member) const noexcept {
    if (member.set == nullptr || member.set != set_ || (slots_ & detail::bit_of(member.slot)) == 0)
      return false;
    const detail::slot& now = set_->at(member.slot);
    return now.generation == member.generation && now.serial <= serial_;
  }

 private:
  const detail::slot_table* set_ = nullptr;
  std::uint64_t serial_ = 0;
  detail::slot_mask slots_ = 0;
  detail::slot_mask succeeded_ = 0;
  detail::slot_mask failed_ = 0;
};

}  // namespace orrery
