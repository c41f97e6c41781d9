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
  const entry last = heap_.back();
  heap_.pop_back();
  if (hole < heap_.size()) settle(last, hole);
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
void timer_queue::settle(entry moved, std::size_t position) noexcept {
  while (position > 0 && moved.comes_before(heap_[(position - 1) / 2])) {
    put(heap_[(position - 1) / 2], position);
    position = (position - 1) / 2;
  }
  for (std::size_t child = 0; (child = 2 * position + 1) < heap_.size(); position = child) {
    if (child + 1 < heap_.size() && heap_[child + 1].comes_before(heap_[child])) ++child;
    if (!heap_[child].comes_before(moved)) break;
    put(heap_[child], position);
  }
  put(moved, position);
}

void timer_queue::put(const entry& moved, std::size_t position) noexcept {
  heap_[position] = moved;
  moved.waiter->timer_position_ = static_cast<std::uint32_t>(position + 1);
}

}  // namespace orrery::detail
