#include "orrery/sync/buffer_pool.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "orrery/core/scheduler_core.hpp"
#include "orrery/trace/record.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery {
namespace {

using rules = detail::item_rules<unique_buffer>;

std::size_t total_size(std::size_t block_size, std::size_t blocks) {
  if (block_size == 0 || blocks == 0 || blocks > SIZE_MAX / 2 / block_size) {
    throw usage_error(
        fmt::format("a buffer_pool can't have {} blocks of {} bytes.", blocks, block_size));
  }
  return block_size * blocks;
}

template <class Id>
std::uint64_t number_of(Id id) noexcept {
  return static_cast<std::uint64_t>(id);
}

}  // namespace

unique_buffer& unique_buffer::operator=(unique_buffer&& other) noexcept {
  unique_buffer taken(std::move(other));
  release();
  pool_ = taken.pool_;
  data_ = std::exchange(taken.data_, nullptr);
  size_ = taken.size_;
  return *this;
}

std::size_t unique_buffer::capacity() const noexcept {
  return is_vacant() ? 0 : pool_->block_size();
}

void unique_buffer::resize(std::size_t size, std::source_location site) {
  if (size > capacity()) {
    throw usage_error(fmt::format("{} bytes don't fit the buffer at {}, which {}.", size,
                                  trace::place_of(site),
                                  is_vacant() ? "is vacant" : fmt::format("holds {}", capacity())));
  }
  // The block still has what its last owner wrote.
  if (size > size_) std::fill(data_ + size_, data_ + size, std::byte{0});
  size_ = size;
}

void unique_buffer::assign(std::string_view text, std::source_location site) {
  resize(text.size(), site);
  std::char_traits<char>::move(reinterpret_cast<char*>(data_), text.data(), text.size());
}

void unique_buffer::release() noexcept {
  size_ = 0;
  if (!is_vacant()) pool_->take_back(std::exchange(data_, nullptr));
}

buffer_pool::buffer_pool(std::string_view name, std::size_t block_size, std::size_t blocks,
                         std::source_location site)
    : shared_object(detail::object_kind::buffer_pool, name, site),
      block_size_(block_size),
      memory_(total_size(block_size, blocks)),
      owners_(blocks) {
  free_.reserve(blocks);
  for (std::size_t block = blocks; block-- > 0;) free_.push_back(&memory_[block * block_size]);
  enlist();
}

buffer_pool::~buffer_pool() {
  retire();
  const std::scoped_lock lock(guard());
  if (!waiters_.empty()) detail::destroyed_with_waiter(*this, waiters_.front());
  if (free_.size() == capacity()) return;
  detail::contract_violation(
      fmt::format("{} was destroyed while {} of its buffers had other owners.\n"
                  "  Declare the pool before the channels, sets and handles that hold its buffers. "
                  "See lesson 12.",
                  title(), capacity() - free_.size()));
}

unique_buffer buffer_pool::try_acquire() {
  unique_buffer handle(*this);
  const auto lock = access();
  if (!free_.empty())
    lend(handle, {trace::buffer_place::task, number_of(detail::running_task_id())});
  return handle;
}

std::size_t buffer_pool::available() {
  const auto lock = access();
  return free_.size();
}

void buffer_pool::lend(unique_buffer& vacant, owner to) noexcept {
  vacant.pool_ = this;
  vacant.data_ = free_.back();
  free_.pop_back();
  if (trace::is_on()) note_owner(vacant.data_, to);
}

void buffer_pool::take_back(std::byte* block) noexcept {
  const auto lock = access();
  free_.push_back(block);
  if (trace::is_on()) note_owner(block, {});
  if (waiters_.empty()) return;
  auto& waiter = waiters_.front<acquire_operation>();
  lend(waiter.buffer_,
       {trace::buffer_place::operation, trace::is_on() ? number_of(waiter.id()) : 0});
  waiters_.wake_front();
}

std::size_t buffer_pool::index_of(const std::byte* block) const noexcept {
  return static_cast<std::size_t>(block - memory_.data()) / block_size_;
}

void buffer_pool::note_owner(const std::byte* block, owner now) noexcept {
  const std::size_t index = index_of(block);
  now.recording = trace::current_recording;
  owners_[index] = now;
  trace::record(trace::buffer_moved{id(), index, now.place, now.id});
}

void buffer_pool::snapshot(detail::scheduler_core& taker) noexcept {
  const std::scoped_lock lock(guard());
  shared_object::snapshot(taker);
  if (!is_in_trace()) return;
  std::vector<bool> is_free(capacity());
  for (const std::byte* block : free_) is_free[index_of(block)] = true;
  for (std::size_t index = 0; index < capacity(); ++index) {
    // Who has a buffer that was lent before the recording began is not known.
    const owner now = owners_[index].recording == trace::current_recording
                          ? owners_[index]
                          : owner{trace::buffer_place::task};
    if (!is_free[index]) trace::record(trace::buffer_moved{id(), index, now.place, now.id});
  }
}

detail::object_figures buffer_pool::figures() noexcept {
  return {.capacity = capacity(), .level = free_.size()};
}

void buffer_pool::acquire_operation::drive(wake why) {
  if (why == wake::start) {
    const auto lock = pool_->access();
    if (pool_->free_.empty()) {
      // With one scheduler, and no buffer ever sent to another thread, only its tasks can free one.
      arm(pool_->waiters_,
          pool_->has_crossed_threads_ || detail::scheduler_core::count_in_process() > 1);
      return;
    }
    pool_->lend(buffer_, {trace::buffer_place::operation, trace::is_on() ? number_of(id()) : 0});
  }
  publish_success();
}

unique_buffer buffer_pool::acquire_operation::take_value() noexcept {
  if (trace::is_on())
    rules::trace_owner(buffer_, trace::buffer_place::task, number_of(detail::running_task_id()));
  return std::move(buffer_);
}

void buffer_pool::acquire_operation::check_target(const unique_buffer& target) const {
  if (buffer_) rules::check_target(target, buffer_);
}

void detail::item_rules<unique_buffer>::check_sendable(const unique_buffer& item) {
  if (item.is_vacant())
    throw usage_error("a vacant unique_buffer was sent. Acquire one from its pool first.");
}

void detail::item_rules<unique_buffer>::check_target(const unique_buffer& target,
                                                     const unique_buffer& item) {
  if (!target.is_vacant()) {
    throw usage_error(
        "finish() was given a unique_buffer that is not vacant, whose buffer would be lost.\n"
        "  release() it first. The operation still has its own.");
  }
  if (target.pool_ != nullptr && target.pool_ != item.pool_) {
    throw usage_error(
        fmt::format("finish() was given a handle of another pool, for a buffer of {}.\n"
                    "  The operation still has the buffer.",
                    item.pool_->title()));
  }
}

void detail::item_rules<unique_buffer>::trace_owner(const unique_buffer& item,
                                                    trace::buffer_place place,
                                                    std::uint64_t id) noexcept {
  const auto lock = item.pool_->access();
  item.pool_->note_owner(item.data_, {place, id});
}

}  // namespace orrery
