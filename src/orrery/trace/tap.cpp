#include "orrery/trace/tap.hpp"

#include <unistd.h>

#include <utility>

namespace orrery::trace {
namespace {

std::uint32_t committed_length(chunk_header& chunk) {
  return std::atomic_ref(chunk.length).load(std::memory_order_acquire);
}

}  // namespace

void tap::open(feed& own, chunk_header& chunk, bool is_fresh) {
  const std::scoped_lock lock(mutex_);
  own.chunk_ = &chunk;
  own.copied_ = 0;
  own.next_ = is_fresh ? wire::subject::fresh_chunk : wire::subject::chunk;
  feeds_.push_back(&own);
}

void tap::close(feed& own, std::size_t snapshot_size) {
  const std::scoped_lock lock(mutex_);
  snapshots_ += snapshot_size - std::exchange(own.snapshot_size_, snapshot_size);
  if (is_on()) copy_from(own);
  std::erase(feeds_, &own);
}

void tap::end_thread(std::uint32_t thread) {
  const std::scoped_lock lock(mutex_);
  pass_on({.about = wire::subject::thread_ended, .thread = thread}, {});
}

void tap::set_listening(bool listens) {
  const std::scoped_lock lock(mutex_);
  waiting_.reset();
  // What is in the open chunks is old news. Viewers begin at each thread's next fresh chunk.
  for (feed* each : feeds_) copy_from(*each);
  if (listens) waiting_ = batch{};
  is_on_ = listens || kept_;
}

tap::batch tap::collect() {
  const std::scoped_lock lock(mutex_);
  if (!waiting_) return {};
  for (feed* each : feeds_) copy_from(*each);
  waiting_->room = room();
  return std::exchange(*waiting_, {});
}

void tap::keep_last(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  kept_.emplace(bytes);
  is_on_ = true;
}

std::optional<std::string> tap::kept_trace() {
  const std::scoped_lock lock(mutex_);
  if (!kept_) return {};
  for (feed* each : feeds_) copy_from(*each);
  return kept_->as_trace(static_cast<std::uint32_t>(::getpid()));
}

void tap::copy_from(feed& source) {
  const std::uint32_t length = committed_length(*source.chunk_);
  if (length == source.copied_) return;
  const std::string_view events(reinterpret_cast<const char*>(source.chunk_ + 1), length);
  pass_on({.about = std::exchange(source.next_, wire::subject::more_events),
           .thread = source.chunk_->thread,
           .number = source.chunk_->time},
          events.substr(std::exchange(source.copied_, length)));
}

void tap::pass_on(const wire::message& head, std::string_view events) {
  if (kept_) kept_->add(head, events);
  if (!waiting_) return;
  waiting_->has_lost = waiting_->has_lost || waiting_->messages.size() > room();
  if (!waiting_->has_lost) wire::append(waiting_->messages, head, events);
}

// A snapshot is of use only whole, so there is always room for one, however many tasks there are.
std::size_t tap::room() const {
  constexpr std::size_t least = std::size_t{4} << 20U;
  return least + 2 * snapshots_;
}

}  // namespace orrery::trace
