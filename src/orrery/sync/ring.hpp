// A first-in, first-out queue in one block of memory, which grows when it has to and never shrinks.
// A std::deque would allocate and free as the items passed through it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

namespace orrery::detail {

template <class T>
class ring {
 public:
  ring() = default;
  ring(const ring&) = delete;
  ring& operator=(const ring&) = delete;
  ~ring() {
    while (!empty()) pop_front();
    if (items_ != nullptr) std::allocator<T>().deallocate(items_, room_);
  }

  [[nodiscard]] bool empty() const noexcept { return first_ == end_; }
  [[nodiscard]] std::size_t size() const noexcept { return end_ - first_; }
  [[nodiscard]] T& front() noexcept { return at(first_); }
  [[nodiscard]] T& back() noexcept { return at(end_ - 1); }

  void push_back(T&& item) {
    if (size() == room_) [[unlikely]]
      grow();
    std::construct_at(&at(end_), std::move(item));
    ++end_;
  }

  void pop_front() noexcept { std::destroy_at(&at(first_++)); }

 private:
  // The room is a power of two, so positions can count up for ever and be masked.
  [[nodiscard]] T& at(std::size_t position) noexcept { return items_[position & (room_ - 1)]; }

  void grow() {
    ring larger;
    const std::size_t room = std::max<std::size_t>(2 * room_, 1);
    larger.items_ = std::allocator<T>().allocate(room);
    larger.room_ = room;
    for (; larger.end_ < size(); ++larger.end_) {
      std::construct_at(&larger.at(larger.end_), std::move_if_noexcept(at(first_ + larger.end_)));
    }
    std::swap(items_, larger.items_);
    std::swap(room_, larger.room_);
    std::swap(first_, larger.first_);
    std::swap(end_, larger.end_);
  }

  T* items_ = nullptr;
  std::size_t room_ = 0;
  std::size_t first_ = 0;
  std::size_t end_ = 0;
};

}  // namespace orrery::detail
