// The part of an I/O operation that holds a unique_buffer while the operation works on it.
//
// The caller's handle is vacant from the moment the operation starts. An awaited operation puts the
// buffer back there when it ends, however it ends. One in a set keeps it for finish(target).
#pragma once

#include <cstddef>

#include "orrery/io/bytes.hpp"
#include "orrery/sync/buffer_pool.hpp"

namespace orrery::detail {

class buffer_loan {
 public:
  // Both throw usage_error for a vacant handle. A buffer that is moved in has no handle to go back
  // to, so it goes to its pool.
  explicit buffer_loan(unique_buffer& handle);
  explicit buffer_loan(unique_buffer&& given);

  // At the operation's first step, and when it ends. begin() throws usage_error if another
  // operation has taken the buffer meanwhile. end() may be called with no begin().
  void begin(operation_base& borrower);
  void end() noexcept;

  // Tells the trace that the operation has the buffer, or the kernel has it on its behalf.
  void note_owner(trace::buffer_place place, operation_base& borrower) const noexcept;

  // The bytes in use; the whole block; and how much of the block a read has filled.
  [[nodiscard]] const_bytes bytes() const noexcept { return buffer_.bytes(); }
  [[nodiscard]] mutable_bytes room() const noexcept {
    return std::span(buffer_.data_, buffer_.capacity());
  }
  void set_size(std::size_t filled) noexcept { buffer_.size_ = filled; }

  // What an operation's members of the same names do. See holder.hpp.
  void take_ownership() noexcept;
  void check_target(const unique_buffer& target) const;
  void hand_back(unique_buffer& target) noexcept;

 private:
  unique_buffer* handle_ = nullptr;
  unique_buffer buffer_;
  trace::task_id lender_{};
};

}  // namespace orrery::detail
