// Reading and writing a range of a file: with borrowed memory, or with a unique_buffer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "orrery/io/buffer_loan.hpp"
#include "orrery/io/bytes.hpp"
#include "orrery/io/file_operation.hpp"

namespace orrery::detail {

// How much is enough: one call's worth, or all that was asked for.
enum class file_extent : std::uint8_t { some, whole };

struct file_range {
  trace::direction way;
  file_extent extent;
  std::uint64_t offset;
};

class file_transfer_base : public file_operation {
 public:
  using value_type = std::size_t;

  [[nodiscard]] const char* label() const noexcept final { return is_read() ? "read" : "write"; }
  [[nodiscard]] std::size_t take_value() const noexcept { return transferred_; }

  // The bytes that have been read or written, however it has ended.
  [[nodiscard]] std::size_t transferred() const noexcept { return transferred_; }

 protected:
  file_transfer_base(std::shared_ptr<file_state> file, file_range range,
                     std::span<const std::byte> memory) noexcept
      : file_operation(std::move(file),
                       range.way == trace::direction::receive ? "read" : "write to"),
        memory_(memory),
        range_(range) {}
  file_transfer_base(file_transfer_base&&) noexcept = default;
  ~file_transfer_base() = default;

  [[nodiscard]] bool is_read() const noexcept { return range_.way == trace::direction::receive; }

  std::span<const std::byte> memory_;  // a read was given it as writable

 private:
  void begin() final;
  void completed(std::uint64_t count) final;
  bool salvage() noexcept final;
  [[nodiscard]] bool yields_value() const noexcept final { return is_read(); }

  bool could_share_a_system_call();
  bool read_from_cache();
  void submit_the_rest();

  file_range range_;
  std::size_t transferred_ = 0;
};

class [[nodiscard("this does nothing until you co_await it")]] file_transfer final
    : public file_transfer_base {
 public:
  file_transfer(std::shared_ptr<file_state> file, file_range range,
                std::span<const std::byte> memory) noexcept
      : file_transfer_base(std::move(file), range, memory) {}
};

// A write of a temporary, which a set would otherwise outlive.
template <class Container>
class [[nodiscard("this does nothing until you co_await it")]] file_owning_write final
    : public file_transfer_base {
 public:
  file_owning_write(std::shared_ptr<file_state> file, file_extent extent, std::uint64_t offset,
                    Container bytes) noexcept
      : file_transfer_base(std::move(file), {trace::direction::send, extent, offset}, {}),
        bytes_(std::move(bytes)) {}

 private:
  void on_start() override { memory_ = const_bytes(bytes_); }

  Container bytes_;
};

class file_buffer_transfer_base : public file_transfer_base {
 public:
  // A read's `count` may be this, for as much as the buffer can hold.
  static constexpr std::size_t to_capacity = SIZE_MAX;

  void take_ownership() noexcept { loan_.take_ownership(); }
  void check_target(const unique_buffer& target) const { loan_.check_target(target); }
  void hand_back(unique_buffer& target) noexcept { loan_.hand_back(target); }

 protected:
  file_buffer_transfer_base(std::shared_ptr<file_state> file, file_range range, buffer_loan loan,
                            std::size_t count) noexcept
      : file_transfer_base(std::move(file), range, {}), loan_(std::move(loan)), count_(count) {}
  file_buffer_transfer_base(file_buffer_transfer_base&&) noexcept = default;
  ~file_buffer_transfer_base() = default;

 private:
  void on_start() final;
  void on_memory_moved(trace::buffer_place to) noexcept final { loan_.note_owner(to, *this); }
  void on_end() noexcept final;

  buffer_loan loan_;
  std::size_t count_;
};

template <trace::direction Way>
class [[nodiscard("this does nothing until you co_await it")]] file_buffer_transfer final
    : public file_buffer_transfer_base {
 public:
  static constexpr bool fills_its_own_buffer = Way == trace::direction::receive;

  file_buffer_transfer(std::shared_ptr<file_state> file, file_extent extent, std::uint64_t offset,
                       buffer_loan loan, std::size_t count = to_capacity) noexcept
      : file_buffer_transfer_base(std::move(file), {Way, extent, offset}, std::move(loan), count) {}
};

}  // namespace orrery::detail
