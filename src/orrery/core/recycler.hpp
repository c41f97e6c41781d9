// Memory for coroutine frames and task records.
//
// A program makes and ends tasks of the same few sizes over and over. So a freed block goes on a
// list for its size, where the next task finds it: a few instructions, and no lock.
#pragma once

#include <array>
#include <cstddef>
#include <new>

namespace orrery::detail {

class recycler {
 public:
  void* allocate(std::size_t size) {
    const std::size_t kind = kind_of(size);
    if (kind >= kinds || free_[kind] == nullptr) [[unlikely]]
      return ::operator new(block_size(kind));
    block* reused = free_[kind];
    free_[kind] = reused->next;
    room_ += block_size(kind);
    return reused;
  }

  void deallocate(void* memory, std::size_t size) noexcept {
    const std::size_t kind = kind_of(size);
    if (kind >= kinds || room_ < block_size(kind)) [[unlikely]] {
      ::operator delete(memory);
      return;
    }
    room_ -= block_size(kind);
    free_[kind] = new (memory) block{free_[kind]};
  }

  // Blocks are kept only while a scheduler runs on the thread, so none is left when it exits.
  void open() noexcept;
  void close() noexcept;

 private:
  struct block {
    block* next;
  };

  // The heap rounds sizes up to 8 more than a multiple of 16, so rounding the same way is free.
  static constexpr std::size_t kinds = 128;
  static constexpr std::size_t kind_of(std::size_t size) noexcept { return (size + 7) / 16; }
  static constexpr std::size_t block_size(std::size_t kind) noexcept { return kind * 16 + 8; }

  std::size_t room_ = 0;  // bytes that may still be kept
  std::array<block*, kinds> free_{};
};

inline constinit thread_local recycler this_thread_memory;

// A base for what is made with `new` once for each task.
struct recycled {
  static void* operator new(std::size_t size) { return this_thread_memory.allocate(size); }
  static void operator delete(void* memory, std::size_t size) noexcept {
    this_thread_memory.deallocate(memory, size);
  }
};

}  // namespace orrery::detail
