// One system call on a file, made without blocking the scheduler: by its io_uring, or else by a
// pool thread.
//
// A socket says when it is ready, and the call is made then. A file never says so: the call itself
// is handed over, with the memory that it names, and is the kernel's until it has completed.
#pragma once

#include <cstddef>
#include <cstdint>

#include "orrery/core/job.hpp"
#include "orrery/core/thread_pool.hpp"
#include "orrery/core/thread_state.hpp"

namespace orrery::detail {

class file_operation;
class file_ring;

// Copying more than this out of the cache would keep other tasks waiting, so a worker does it.
inline constexpr std::size_t most_bytes_copied_in_a_step = std::size_t{256} << 10U;

struct file_call {
  enum class kind : std::uint8_t { open, read, write, sync, stat, close };

  kind what = kind::sync;
  int descriptor = -1;
  const void* memory = nullptr;  // the bytes, the path to open, or a struct statx
  std::uint32_t length = 0;
  std::int64_t offset = 0;  // -1 on a pipe or a terminal, which has none
  int flags = 0;            // these two are for open
  unsigned permissions = 0;
};

class file_request final : public list_link<file_request>, private pool_work, private job {
 public:
  file_request() = default;
  file_request(file_request&& /*not_yet_submitted*/) noexcept {}

  // The owner hears of the completion later, on the scheduler's thread.
  void submit(file_operation& owner, const file_call& call);

  // True if nobody had begun the call, which is now called off. Otherwise it still completes,
  // perhaps sooner and with an error.
  bool recall() noexcept;

  [[nodiscard]] const file_call& call() const noexcept { return call_; }

  // What the call returned, or minus its errno.
  [[nodiscard]] std::int64_t result() const noexcept { return result_; }

 private:
  friend class file_ring;

  enum class place : std::uint8_t { owner, ring_queue, ring, pool };

  void go_to_pool();
  void do_work() noexcept override;
  void finish_work() noexcept override;
  void run_job() noexcept override { complete(result_); }
  void complete(std::int64_t result) noexcept;

  file_operation* owner_ = nullptr;
  file_ring* ring_ = nullptr;
  file_call call_;
  std::int64_t result_ = 0;
  place place_ = place::owner;
};

// Whether this scheduler's requests go to an io_uring, and whether some wait for its next poll.
// Both make the ring if it is not there yet.
bool has_ring(scheduler_core& scheduler);
bool has_batch_for_ring(scheduler_core& scheduler);

}  // namespace orrery::detail
