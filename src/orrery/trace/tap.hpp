// Copies a recording's events as they are written, for viewers and for the flight recorder.
//
// A thread comes here only between two chunks. What it has written since, another thread can copy
// meanwhile, up to the chunk's committed length. So even a thread that hangs holds nothing back.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "orrery/trace/backlog.hpp"

namespace orrery::trace {

class tap {
 public:
  // One thread's open chunk. Only the tap touches it.
  class feed {
    friend class tap;

    chunk_header* chunk_ = nullptr;
    std::uint32_t copied_ = 0;
    wire::subject next_{};
    std::size_t snapshot_size_ = 0;
  };

  struct batch {
    std::string messages;
    bool has_lost = false;  // events were dropped after these
    std::size_t room = 0;   // how much it is reasonable to keep waiting for a viewer
  };

  [[nodiscard]] bool is_on() const noexcept { return is_on_.load(); }

  // For the threads that write.
  void open(feed& own, chunk_header& chunk, bool is_fresh);
  void close(feed& own, std::size_t snapshot_size);
  void end_thread(std::uint32_t thread);

  // For the listener.
  void set_listening(bool listens);
  batch collect();

  // For the flight recorder.
  void keep_last(std::size_t bytes);
  std::optional<std::string> kept_trace();

 private:
  void copy_from(feed& source);
  void pass_on(const wire::message& head, std::string_view events);
  [[nodiscard]] std::size_t room() const;

  std::mutex mutex_;
  std::vector<feed*> feeds_;
  std::atomic<bool> is_on_{false};
  std::optional<batch> waiting_;  // while the listener listens
  std::optional<backlog> kept_;
  std::size_t snapshots_ = 0;  // the size of the latest one of each thread, together
};

}  // namespace orrery::trace
