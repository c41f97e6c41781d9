// The deadlines of one scheduler, earliest first.
//
// It is a heap in which each operation knows its own position. Most deadlines are timeouts that
// never fire, so taking one out of the middle has to be as cheap as putting it in. With four
// children to a parent, three in four are leaves, which come and go without moving another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "orrery/core/operation.hpp"

namespace orrery::detail {

class timer_queue {
 public:
  [[nodiscard]] bool empty() const noexcept { return heap_.empty(); }
  [[nodiscard]] time_point next_deadline() const noexcept { return heap_.front().deadline; }
  [[nodiscard]] time_point deadline_of(const operation_base& waiter) const noexcept {
    return heap_[waiter.timer_position_ - 1].deadline;
  }

  void add(operation_base& waiter, time_point deadline);
  void remove(operation_base& waiter) noexcept;

  // Gives a step to each operation whose deadline is at or before `present`.
  void fire(time_point present) noexcept;

 private:
  struct entry {
    time_point deadline;
    std::uint64_t order;  // equal deadlines fire in the order they were armed
    operation_base* waiter;

    [[nodiscard]] bool comes_before(const entry& other) const noexcept {
      return deadline != other.deadline ? deadline < other.deadline : order < other.order;
    }
  };

  void settle(const entry& moved, std::size_t position) noexcept;
  void put(const entry& moved, std::size_t position) noexcept;

  std::vector<entry> heap_;
  std::uint64_t armed_ = 0;
  time_point firing_until_{};
};

}  // namespace orrery::detail
