// The tasks that could run now, in the order they became ready.
#pragma once

#include <cstddef>

#include "orrery/core/task_record.hpp"

namespace orrery::detail {

class ready_queue {
 public:
  ready_queue() = default;
  ready_queue(const ready_queue&) = delete;
  ready_queue& operator=(const ready_queue&) = delete;

  [[nodiscard]] bool empty() const noexcept { return first_ == nullptr; }
  [[nodiscard]] task_record* first() const noexcept { return first_; }
  [[nodiscard]] static task_record* after(const task_record& task) noexcept {
    return task.next_ready_;
  }

  void push_back(task_record& task) noexcept {
    task.next_ready_ = nullptr;
    *end_ = &task;
    end_ = &task.next_ready_;
  }

  void push_front(task_record& task) noexcept {
    if (empty()) end_ = &task.next_ready_;
    task.next_ready_ = first_;
    first_ = &task;
  }

  // Takes out the task that has `position` others in front of it.
  task_record& take(std::size_t position = 0) noexcept {
    if (empty()) __builtin_unreachable();
    task_record** link = &first_;
    for (; position > 0 && (*link)->next_ready_ != nullptr; --position)
      link = &(*link)->next_ready_;
    task_record& taken = **link;
    *link = taken.next_ready_;
    if (*link == nullptr) end_ = link;
    return taken;
  }

  // Counts the tasks, but no more than `most` of them.
  [[nodiscard]] std::size_t count(std::size_t most) const noexcept {
    std::size_t counted = 0;
    for (const task_record* at = first_; at != nullptr && counted < most; at = at->next_ready_)
      ++counted;
    return counted;
  }

 private:
  task_record* first_ = nullptr;
  task_record** end_ = &first_;  // the link that the next task will be put in
};

}  // namespace orrery::detail
