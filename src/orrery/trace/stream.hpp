// One thread's part of a recording: the chunk that it is filling.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <source_location>
#include <type_traits>

#include "orrery/trace/definitions.hpp"
#include "orrery/trace/encoding.hpp"
#include "orrery/trace/file_format.hpp"
#include "orrery/trace/recorder.hpp"
#include "orrery/trace/trace_file.hpp"

namespace orrery::trace {

// What the threads of one recording share.
struct session {
  session(const std::string& path, recorder_options chosen, std::uint32_t serial)
      : file(path, chosen.size_limit), options(chosen), number(serial) {}

  trace_file file;
  recorder_options options;
  std::uint32_t number;
  std::chrono::steady_clock::time_point began = std::chrono::steady_clock::now();
  std::atomic<bool> has_ended{false};
  std::atomic<std::uint32_t> threads{0};
  std::atomic<std::uint32_t> definitions{0};
  std::atomic<std::uint64_t> latest_handover{0};
};

class stream {
 public:
  stream(std::shared_ptr<session> joined, thread_role role);
  stream(const stream&) = delete;
  stream& operator=(const stream&) = delete;
  ~stream();

  // Null if the recording has just ended.
  static stream* of_this_thread() noexcept {
    stream* own = current;
    const std::uint32_t recording = current_recording.load(std::memory_order_relaxed);
    return own != nullptr && own->number_ == recording ? own : join_recording();
  }

  template <class Event>
  void write(Event event) noexcept {
    each_field(event, [](text /*name*/, text /*type*/, auto& field) {
      if constexpr (std::is_same_v<decltype(field), text&>) field = field.substr(0, max_text_size);
    });
    const std::size_t size = max_encoded_size(event);
    if (static_cast<std::size_t>(end_ - cursor_) < size && !next_chunk(size)) return;
    commit(encode(event, cursor_, recent_));
  }

  site_id site_of(std::source_location site);
  label_id label_of(const char* label);
  void tick();
  void tick_after_handover();

  // Snapshots are spaced by their own size, which keeps them to about a tenth of the file.
  [[nodiscard]] bool snapshot_is_due() const { return written() >= next_snapshot_; }
  void begin_snapshot();
  void end_snapshot();

  // Seals this thread's stream, if it has one.
  static void replace_own(std::unique_ptr<stream> replacement) noexcept;
  static void forget_in_child() noexcept { current = nullptr; }

 private:
  static stream* join_recording() noexcept;
  static inline constinit thread_local stream* current = nullptr;

  // The length is stored after the bytes that it covers, so a crash never leaves half an event.
  void commit(char* event_end) noexcept {
    cursor_ = event_end;
    std::atomic_signal_fence(std::memory_order_release);
    header_->length = static_cast<std::uint32_t>(cursor_ - begin_);
  }

  bool next_chunk(std::size_t room) noexcept;
  bool replace_chunk(std::size_t room) noexcept;
  void seal() noexcept;
  void advance_to(std::uint64_t time);
  [[nodiscard]] std::uint64_t real_time() const;
  [[nodiscard]] std::uint64_t written() const {
    return sealed_bytes_ + static_cast<std::uint64_t>(cursor_ - begin_);
  }

  char* cursor_ = nullptr;
  char* end_ = nullptr;
  char* begin_ = nullptr;
  chunk_header* header_ = nullptr;
  recent_ids recent_;
  std::uint32_t number_;
  std::uint64_t time_ = 0;
  definitions defined_;

  std::shared_ptr<session> session_;
  trace_file::stretch stretch_;
  std::uint32_t thread_;
  std::uint32_t chunks_ = 0;
  std::uint64_t sealed_bytes_ = 0;
  std::uint64_t snapshot_began_ = 0;
  std::uint64_t next_snapshot_ = 0;
};

}  // namespace orrery::trace
