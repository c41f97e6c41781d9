// buffer_pool and unique_buffer: blocks of bytes that always have exactly one owner.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <source_location>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "orrery/core/shared_object.hpp"
#include "orrery/core/wait_queue.hpp"
#include "orrery/sync/item_rules.hpp"

namespace orrery {

class buffer_pool;

namespace detail {
class buffer_loan;
}

// A handle that owns one block of a pool, or is vacant. Moving it leaves the source vacant.
class unique_buffer {
 public:
  unique_buffer() = default;

  // A vacant handle that takes buffers of this pool only.
  explicit unique_buffer(buffer_pool& pool) noexcept : pool_(&pool) {}

  unique_buffer(unique_buffer&& other) noexcept
      : pool_(other.pool_),
        data_(std::exchange(other.data_, nullptr)),
        size_(std::exchange(other.size_, 0)) {}
  unique_buffer& operator=(unique_buffer&& other) noexcept;
  ~unique_buffer() { release(); }

  [[nodiscard]] bool is_vacant() const noexcept { return data_ == nullptr; }
  explicit operator bool() const noexcept { return !is_vacant(); }

  // The bytes in use. A fresh buffer has none: resize() it, or assign() to it.
  [[nodiscard]] std::span<std::byte> bytes() const noexcept { return {data_, size_}; }
  [[nodiscard]] std::string_view text() const noexcept {
    return {reinterpret_cast<const char*>(data_), size_};
  }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::size_t capacity() const noexcept;

  // Both throw usage_error past the capacity. Bytes that resize() adds are zero.
  void resize(std::size_t size, std::source_location site = std::source_location::current());
  void assign(std::string_view text, std::source_location site = std::source_location::current());

  // Gives the block back to the pool now.
  void release() noexcept;

 private:
  friend class buffer_pool;
  friend class detail::buffer_loan;
  friend struct detail::item_rules<unique_buffer>;

  buffer_pool* pool_ = nullptr;
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
};

// A fixed number of blocks of one size, allocated once. Any thread may use it, since a buffer may
// be sent to any. It must outlive its buffers.
class buffer_pool final : private detail::shared_object {
 public:
  class [[nodiscard("acquire does nothing until you co_await it")]] acquire_operation final
      : public operation_base {
   public:
    using value_type = unique_buffer;

    explicit acquire_operation(buffer_pool& pool) noexcept : pool_(&pool) {}

    [[nodiscard]] const char* label() const noexcept override { return "acquire"; }
    [[nodiscard]] detail::traced_object* object() noexcept override { return pool_; }
    unique_buffer take_value() noexcept;
    void check_target(const unique_buffer& target) const;

   private:
    friend class buffer_pool;

    void drive(wake why) override;
    [[nodiscard]] bool yields_value() const noexcept override { return true; }

    buffer_pool* pool_;
    unique_buffer buffer_;
  };

  buffer_pool(std::size_t block_size, std::size_t blocks,
              std::source_location site = std::source_location::current())
      : buffer_pool({}, block_size, blocks, site) {}
  buffer_pool(std::string_view name, std::size_t block_size, std::size_t blocks,
              std::source_location site = std::source_location::current());
  ~buffer_pool();

  // Waits until a block is free.
  acquire_operation acquire() noexcept { return acquire_operation(*this); }

  // Vacant if none is free.
  unique_buffer try_acquire();

  [[nodiscard]] std::size_t available();
  [[nodiscard]] std::size_t capacity() const noexcept { return owners_.size(); }
  [[nodiscard]] std::size_t block_size() const noexcept { return block_size_; }

 private:
  friend class unique_buffer;
  friend struct detail::item_rules<unique_buffer>;

  struct owner {
    trace::buffer_place place = trace::buffer_place::pool;
    std::uint64_t id = 0;
    std::uint32_t recording = 0;  // the one that knows of this owner
  };

  void lend(unique_buffer& vacant, owner to) noexcept;
  void take_back(std::byte* block) noexcept;
  [[nodiscard]] std::size_t index_of(const std::byte* block) const noexcept;
  void note_owner(const std::byte* block, owner now) noexcept;
  void snapshot(detail::scheduler_core& taker) noexcept override;
  detail::object_figures figures() noexcept override;

  std::size_t block_size_;
  std::vector<std::byte> memory_;
  std::vector<std::byte*> free_;
  std::vector<owner> owners_;  // of each block, for snapshots
  shared_wait_queue waiters_{guard()};
  std::atomic<bool> has_crossed_threads_{false};
};

template <>
struct detail::item_rules<unique_buffer> {
  static void check_sendable(const unique_buffer& item);
  static void check_target(const unique_buffer& target, const unique_buffer& item);
  static void will_cross_threads(const unique_buffer& item) noexcept {
    item.pool_->has_crossed_threads_ = true;
  }
  static void trace_owner(const unique_buffer& item, trace::buffer_place place,
                          std::uint64_t id) noexcept;
};

}  // namespace orrery
