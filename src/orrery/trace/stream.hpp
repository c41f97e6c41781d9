// One thread's part of a recording: the chunk that it is filling.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <source_location>
#include <type_traits>
#include <vector>

#include "orrery/trace/definitions.hpp"
#include "orrery/trace/encoding.hpp"
#include "orrery/trace/file_format.hpp"
#include "orrery/trace/session.hpp"

namespace orrery::trace {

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
  [[gnu::always_inline]] void write(Event event) noexcept {
    each_field(event, [](text /*name*/, text /*type*/, auto& field) {
      if constexpr (std::is_same_v<decltype(field), text&>) field = field.substr(0, max_text_size);
    });
    const std::size_t size = max_encoded_size(event);
    if (static_cast<std::size_t>(end_ - cursor_) < size) [[unlikely]] {
      if (!next_chunk(size)) return;
    }
    commit(encode(event, cursor_, recent_));
    if constexpr (Event::is_step) {
      if (control::is_armed()) [[unlikely]]
        check_breakpoints(control::sighting_of(event));
    }
  }

  // The next step takes the last free slot of a set.
  void note_full_set() noexcept { fills_set_ = control::is_armed(); }

  site_id site_of(std::source_location site);
  label_id label_of(const char* label);
  void tick();
  void tick_after_handover();

  // Snapshots are spaced by their own size, which keeps them to about a tenth of the file.
  [[nodiscard]] bool snapshot_is_due() const { return written() >= next_snapshot_; }
  [[nodiscard]] bool is_asked_to_start_afresh() const {
    return fresh_starts_ != session_->fresh_starts.load();
  }
  void begin_snapshot();
  void end_snapshot();

  // Seals this thread's stream, if it has one.
  static void replace_own(std::unique_ptr<stream> replacement) noexcept;
  static void forget_in_child() noexcept { current = nullptr; }

  // Whether this thread is inside run(), where only a snapshot can make a fresh start.
  static inline constinit thread_local bool is_scheduling = false;

 private:
  static stream* join_recording() noexcept;
  static inline constinit thread_local stream* current = nullptr;

  // The length is stored after the bytes that it covers, so a crash never leaves half an event.
  void commit(char* event_end) noexcept {
    cursor_ = event_end;
    std::atomic_ref(header_->length)
        .store(static_cast<std::uint32_t>(cursor_ - begin_), std::memory_order_release);
  }

  bool next_chunk(std::size_t room) noexcept;
  bool replace_chunk(std::size_t room) noexcept;
  std::span<char> next_stretch_of_file(std::size_t size) noexcept;
  void seal() noexcept;
  void check_breakpoints(control::sighting step) noexcept;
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
  std::vector<char> memory_;  // instead, where there is no file
  tap::feed feed_;
  std::uint32_t thread_;
  std::uint32_t chunks_ = 0;
  std::uint64_t sealed_bytes_ = 0;
  std::uint64_t snapshot_began_ = 0;
  std::uint64_t snapshot_size_ = 0;
  std::uint64_t next_snapshot_ = 0;
  std::uint64_t fresh_starts_;  // those that this stream has made, as the session counts them
  bool is_in_snapshot_ = false;
  bool next_chunk_is_fresh_ = false;
  bool is_at_breakpoint_line_ = false;
  bool fills_set_ = false;
};

}  // namespace orrery::trace
