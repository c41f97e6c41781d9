// What every operation on a file does: it hands a request to the kernel, and does not end before
// the kernel has let go of it. Programs use file.hpp.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <source_location>
#include <system_error>

#include "orrery/core/unique_descriptor.hpp"
#include "orrery/io/file_request.hpp"
#include "orrery/sync/local_object.hpp"

namespace orrery::detail {

// Shared by a file and its operations. While one of those is active the descriptor stays open, or
// its number could come to mean another file before the request is made.
class file_state final : public local_object {
 public:
  file_state(std::filesystem::path where, std::source_location site);
  ~file_state();

  void adopt(unique_descriptor opened) noexcept;

  // Around each operation.
  void enter(std::source_location site);
  void leave_operation() noexcept;
  [[nodiscard]] bool has_one_operation() const noexcept { return operations_ == 1; }

  // No operation starts from now on. The descriptor is closed when the last one has ended.
  void mark_closed(std::source_location site) noexcept;

  const std::filesystem::path path;  // for errors, and never for the trace
  unique_descriptor descriptor;
  wait_queue closer;  // a close() that waits for the other operations
  bool is_closing = false;
  bool has_offsets = true;
  bool can_read_cache = true;

 private:
  object_figures figures() noexcept override { return {.closed = is_closed_}; }
  [[nodiscard]] bool is_free_to_move() const noexcept override { return operations_ == 0; }

  friend class file_operation;

  std::atomic<std::size_t> operations_{0};
  bool is_closed_ = false;
};

class file_operation : public operation_base {
 public:
  [[nodiscard]] traced_object* object() noexcept final { return file_.get(); }

 protected:
  // `action` goes into errors, as in `can't read "notes.txt"`.
  file_operation(std::shared_ptr<file_state> file, const char* action) noexcept
      : file_(std::move(file)), action_(action) {}
  file_operation(file_operation&&) noexcept = default;
  ~file_operation() = default;

  // The first step, and the one after a request that succeeded. Each submits, or ends the
  // operation.
  virtual void begin() = 0;
  virtual void completed(std::uint64_t /*result*/) { publish_success(); }

  // The request failed, or was cancelled. True if the operation has a result to give all the same.
  virtual bool salvage() noexcept { return false; }

  virtual void on_start() {}
  virtual void on_memory_moved(trace::buffer_place /*to*/) noexcept {}
  virtual void on_end() noexcept {}

  void submit(file_call call);
  void fail_naming_path(std::error_code error);

  [[nodiscard]] file_state& state() const noexcept { return *file_; }
  [[nodiscard]] const std::shared_ptr<file_state>& shared_state() const noexcept { return file_; }

  // On the simulated clock a run takes the same steps each time, so nothing may depend on what is
  // in the cache, or on whether a cancellation is quicker than the disk.
  [[nodiscard]] bool must_be_repeatable() const noexcept;

 private:
  friend class file_request;

  void drive(wake why) final;
  void take_completion();
  void on_cancel(stop_reason why) noexcept final;
  void tidy_if_ended() noexcept;

  std::shared_ptr<file_state> file_;
  const char* action_;
  file_request request_;
  bool has_entered_ = false;
  bool is_submitted_ = false;
};

}  // namespace orrery::detail
