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

// While the tap is on, each snapshot cuts a chunk short, and a small one wastes less.
constexpr std::size_t tapped_chunk_size = 32'000;

// Always kept free, so that there is room to say why the recording ended.
constexpr std::size_t last_words = 1 + max_varint_size;

}  // namespace

stream::stream(std::shared_ptr<session> joined, thread_role role)
    : number_(joined->number),
      session_(std::move(joined)),
      thread_(session_->threads++),
      fresh_starts_(is_scheduling ? UINT64_MAX : session_->fresh_starts.load()) {
  time_ = real_time();
  write(thread_began{role});
}

stream::~stream() {
  snapshot_size_ = 0;  // no viewer needs room for it any more
  seal();
  session_->tap.end_thread(thread_);
}

bool stream::next_chunk(std::size_t room) noexcept {
  // The program may be about to look at errno, and tracing must not change what it sees.
  const int program_errno = errno;
  const bool has_room = replace_chunk(room);
  errno = program_errno;
  return has_room;
}

bool stream::replace_chunk(std::size_t room) noexcept {
  const bool is_tapped = session_->tap.is_on();
  const std::size_t usual =
      is_tapped ? tapped_chunk_size : first_chunk_size << std::min(chunks_, max_doublings);
  const std::size_t size = std::max(usual, sizeof(chunk_header) + room + last_words);
  std::span<char> space;
  if (session_->file) {
    space = next_stretch_of_file(size);
    if (space.empty()) return false;
  } else {
    seal();
    memory_.resize(size);
    space = memory_;
  }
  header_ =
      new (space.data()) chunk_header{.thread = thread_, .sequence = chunks_++, .time = time_};
  begin_ = cursor_ = space.data() + sizeof(chunk_header);
  end_ = space.data() + space.size() - last_words;
  recent_ = {};

  const bool is_fresh = std::exchange(next_chunk_is_fresh_, false) || (is_tapped && !is_scheduling);
  if (is_fresh) defined_.forget_written();
  session_->tap.open(feed_, *header_, is_fresh);
  return true;
}

// Seals the chunk that was open. Gives nothing if the recording ends here.
std::span<char> stream::next_stretch_of_file(std::size_t size) noexcept {
  const auto more = session_->file->extend(size);
  if (const ending* why = std::get_if<ending>(&more)) {
    std::uint32_t ours = number_;
    if (current_recording.compare_exchange_strong(ours, 0) && header_ != nullptr) {
      commit(encode(recording_ended{*why}, cursor_, recent_));
    }
    seal();
    return {};
  }
  seal();
  stretch_ = *std::get_if<trace_file::stretch>(&more);
  return stretch_.mapping.subspan(stretch_.skip);
}

void stream::seal() noexcept {
  if (header_ == nullptr) return;
  if (is_in_snapshot_) snapshot_size_ = std::max(snapshot_size_, written() - snapshot_began_);
  session_->tap.close(feed_, snapshot_size_);
  sealed_bytes_ = written();
  if (session_->file) {
    // An idle thread comes by long after the end, when the file may be another recording's.
    if (!session_->has_ended) header_->checksum = checksum_of(*header_, {begin_, cursor_});
    session_->file->release(stretch_, static_cast<std::size_t>(cursor_ - stretch_.mapping.data()));
  }
  header_ = nullptr;
  begin_ = cursor_ = end_ = nullptr;
}

void stream::check_breakpoints(control::sighting step) noexcept {
  if (is_in_snapshot_) return;
  const break_cause cause = control::consider(step, std::exchange(is_at_breakpoint_line_, false),
                                              std::exchange(fills_set_, false));
  if (cause != break_cause::none) write(breakpoint_hit{cause});
}

site_id stream::site_of(std::source_location site) {
  // A source_location is a pointer to a constant that the compiler made for that place.
  const auto* key = std::bit_cast<const void*>(site);
  if (key == nullptr) return site_id::none;
  if (control::is_armed() && !is_in_snapshot_ && control::breaks_at(site)) [[unlikely]]
    is_at_breakpoint_line_ = true;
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
  const std::chrono::nanoseconds elapsed = control::now() - session_->began;
  return static_cast<std::uint64_t>(std::max<std::int64_t>(elapsed.count(), 0));
}

void stream::advance_to(std::uint64_t time) {
  // Outside run(), a thread reads the clock before whatever it does, so here it hears in time.
  if (!is_scheduling && is_asked_to_start_afresh()) {
    fresh_starts_ = session_->fresh_starts;
    end_ = cursor_;
  }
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
  fresh_starts_ = session_->fresh_starts;
  if (session_->tap.is_on()) {
    tick();
    end_ = cursor_;  // so that the snapshot begins a chunk
    next_chunk_is_fresh_ = true;
  }
  is_in_snapshot_ = true;
  snapshot_began_ = written();
  defined_.forget_written();
}

void stream::end_snapshot() {
  is_in_snapshot_ = false;
  snapshot_size_ = written() - snapshot_began_;
  const std::size_t spacing = session_->options.snapshot_spacing;
  // Whoever keeps events in memory must keep all since the last snapshot, so there it comes sooner.
  const std::uint64_t ratio = session_->file ? 9 : 3;
  if (spacing != 0)
    next_snapshot_ = written() + std::max<std::uint64_t>(spacing, ratio * snapshot_size_);
}

}  // namespace orrery::trace
