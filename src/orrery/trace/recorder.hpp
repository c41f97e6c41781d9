// Turns tracing on and off. Setting ORRERY_TRACE does the same for a whole program.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace orrery::trace {

struct session;

struct recorder_options {
  std::uint64_t size_limit = std::uint64_t{1} << 30U;

  // The least number of bytes between two snapshots. With 0, one precedes every resumption.
  std::size_t snapshot_spacing = std::size_t{64} << 10U;

  // With more than 0 it is a flight recorder: it keeps about this many of the latest bytes in
  // memory, and writes the file only on a deadlock, or when write_flight_record() is called.
  std::size_t keep_last = 0;
};

// Records every thread's events into a file for as long as it lives. One can record at a time.
//
// Tracing never stops a program: where it can't begin or go on, it says why on standard error.
class recorder {
 public:
  explicit recorder(const std::string& path, recorder_options options = {});
  recorder(const recorder&) = delete;
  recorder& operator=(const recorder&) = delete;
  ~recorder();

 private:
  std::shared_ptr<session> session_;
};

// Writes what the flight recorder holds, over what it wrote before. From any thread, but not from a
// signal handler. False if there is no flight recorder, or if it fails, which it then says.
bool write_flight_record() noexcept;

// Counts recordings from 1, and is 0 while there is none.
extern constinit std::atomic<std::uint32_t> current_recording;

// The one branch that an event costs when nobody listens.
inline bool is_on() noexcept {
  return __builtin_expect(static_cast<long>(current_recording.load(std::memory_order_relaxed)),
                          0) != 0;
}

}  // namespace orrery::trace
