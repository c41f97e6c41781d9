#include "orrery/core/timer_queue.hpp"

#include <algorithm>
#include <utility>

namespace orrery::detail {

void timer_queue::add(operation_base& waiter, time_point deadline) {
  heap_.emplace_back();
  settle({std::max(deadline, firing_until_), armed_++, &waiter}, heap_.size() - 1);
}

void timer_queue::remove(operation_base& waiter) noexcept {
  const std::size_t hole = std::exchange(waiter.timer_position_, operation_base::no_timer) - 1;
  if (hole + 1 == heap_.size()) return heap_.pop_back();
  const entry last = heap_.back();
  heap_.pop_back();
  settle(last, hole);
}

void timer_queue::fire(time_point present) noexcept {
  // A step may arm a deadline that has passed already. That one waits for the next poll, or it
  // could keep us here for ever. It counts as due now, or it would stand in front of all the rest.
  const std::uint64_t armed_before = armed_;
  firing_until_ = present;
  while (!empty() && heap_.front().deadline <= present && heap_.front().order < armed_before) {
    heap_.front().waiter->deadline_passed();
  }
  firing_until_ = {};
}

// Fills the hole at `position` with `moved`, which rises or sinks to where it belongs.
[[gnu::always_inline]] inline void timer_queue::settle(const entry& moved,
                                                       std::size_t position) noexcept {
  constexpr std::size_t children = 4;
  while (position > 0 && moved.comes_before(heap_[(position - 1) / children])) {
    put(heap_[(position - 1) / children], position);
    position = (position - 1) / children;
  }
  for (std::size_t first = 0; (first = children * position + 1) < heap_.size();) {
    std::size_t earliest = first;
    for (std::size_t child = first + 1; child < std::min(first + children, heap_.size()); ++child) {
      if (heap_[child].comes_before(heap_[earliest])) earliest = child;
    }
    if (!heap_[earliest].comes_before(moved)) break;
    put(heap_[earliest], position);
    position = earliest;
  }
  put(moved, position);
}

void timer_queue::put(const entry& moved, std::size_t position) noexcept {
  heap_[position] = moved;
  moved.waiter->timer_position_ = static_cast<std::uint32_t>(position + 1);
}

}  // namespace orrery::detail
