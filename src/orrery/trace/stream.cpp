#include "orrery/trace/stream.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <new>
#include <utility>

#include "orrery/trace/source_names.hpp"

namespace orrery::trace {
namespace {

// Chunks start small, for a lesson, and grow, for a server.
constexpr std::size_t first_chunk_size = 4000;
constexpr std::uint32_t max_doublings = 6;

// Always kept free, so that there is room to say why the recording ended.
constexpr std::size_t last_words = 1 + max_varint_size;

}  // namespace

stream::stream(std::shared_ptr<session> joined, thread_role role)
    : number_(joined->number), session_(std::move(joined)), thread_(session_->threads++) {
  time_ = real_time();
  write(thread_began{role});
}

stream::~stream() {
  seal();
}

bool stream::next_chunk(std::size_t room) noexcept {
  // The program may be about to look at errno, and tracing must not change what it sees.
  const int program_errno = errno;
  const bool has_room = replace_chunk(room);
  errno = program_errno;
  return has_room;
}

bool stream::replace_chunk(std::size_t room) noexcept {
  const std::size_t usual = first_chunk_size << std::min(chunks_, max_doublings);
  const auto more =
      session_->file.extend(std::max(usual, sizeof(chunk_header) + room + last_words));
  if (const ending* why = std::get_if<ending>(&more)) {
    std::uint32_t ours = number_;
    if (current_recording.compare_exchange_strong(ours, 0) && header_ != nullptr) {
      commit(encode(recording_ended{*why}, cursor_, recent_));
    }
    seal();
    return false;
  }
  seal();
  stretch_ = *std::get_if<trace_file::stretch>(&more);
  char* front = stretch_.mapping.data() + stretch_.skip;
  header_ = new (front) chunk_header{.thread = thread_, .sequence = chunks_++, .time = time_};
  begin_ = cursor_ = front + sizeof(chunk_header);
  end_ = stretch_.mapping.data() + stretch_.mapping.size() - last_words;
  recent_ = {};
  return true;
}

void stream::seal() noexcept {
  if (header_ == nullptr) return;
  // An idle thread comes by long after the end, when the file may be another recording's.
  if (!session_->has_ended) header_->checksum = checksum_of(*header_, {begin_, cursor_});
  sealed_bytes_ = written();
  session_->file.release(stretch_, static_cast<std::size_t>(cursor_ - stretch_.mapping.data()));
  header_ = nullptr;
  begin_ = cursor_ = end_ = nullptr;
}

site_id stream::site_of(std::source_location site) {
  // A source_location is a pointer to a constant that the compiler made for that place.
  const auto* key = std::bit_cast<const void*>(site);
  if (key == nullptr) return site_id::none;
  definitions::entry& known = defined_[key];
  if (known.define(session_->definitions)) {
    write(site_defined{site_id{known.number}, without_home_folder(site.file_name()), site.line(),
                       short_function_name(site.function_name())});
  }
  return site_id{known.number};
}

label_id stream::label_of(const char* label) {
  definitions::entry& known = defined_[label];
  if (known.define(session_->definitions)) {
    write(label_defined{label_id{known.number}, label});
  }
  return label_id{known.number};
}

std::uint64_t stream::real_time() const {
  return static_cast<std::uint64_t>(
      std::chrono::nanoseconds(std::chrono::steady_clock::now() - session_->began).count());
}

void stream::advance_to(std::uint64_t time) {
  if (time <= time_) return;
  write(trace::tick{time - time_});
  time_ = time;
}

void stream::tick() {
  advance_to(real_time());
}

void stream::tick_after_handover() {
  // On a coarse clock two threads can read the same time, and a tie has no order.
  std::uint64_t latest = session_->latest_handover.load();
  std::uint64_t time = 0;
  do {
    time = std::max(real_time(), latest) + 1;
  } while (!session_->latest_handover.compare_exchange_weak(latest, time));
  advance_to(time);
}

void stream::begin_snapshot() {
  snapshot_began_ = written();
  defined_.forget_written();
}

void stream::end_snapshot() {
  const std::size_t spacing = session_->options.snapshot_spacing;
  if (spacing == 0) return;
  next_snapshot_ = written() + std::max<std::uint64_t>(spacing, 9 * (written() - snapshot_began_));
}

}  // namespace orrery::trace
