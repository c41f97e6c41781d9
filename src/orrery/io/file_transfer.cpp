#include "orrery/io/file_transfer.hpp"

#include <fmt/format.h>
#include <sys/uio.h>

#include <algorithm>

#include "orrery/core/scheduler_core.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery::detail {

void file_transfer_base::begin() {
  // The kernel's offsets are signed, and a ring takes -1 to mean "wherever the last call ended".
  if (range_.offset > INT64_MAX - memory_.size())
    return fail_naming_path(std::make_error_code(std::errc::invalid_argument));
  if (memory_.empty() && is_read() && range_.extent == file_extent::some) {
    throw usage_error(
        fmt::format("the read at {} was given no room, so its result could not be told from the "
                    "end of the file.\n"
                    "  A string or a vector needs a size first: std::string buffer(4096, '\\0').",
                    trace::place_of(site())));
  }
  if (memory_.empty() || read_from_cache()) return publish_success();
  submit_the_rest();
}

// A ring takes a whole batch in one call, which is cheaper than a call for each read.
bool file_transfer_base::could_share_a_system_call() {
  const bool has_company = !scheduler().ready().empty() || !owner().awaits_only_this();
  return has_company ? has_ring(scheduler()) : has_batch_for_ring(scheduler());
}

// Most reads are of what the kernel has in its cache, and this call takes that without ever waiting
// for a disk. Returns whether nothing is left to ask for.
bool file_transfer_base::read_from_cache() {
  if (!is_read() || !state().can_read_cache || memory_.size() > most_bytes_copied_in_a_step ||
      must_be_repeatable() || could_share_a_system_call())
    return false;
  ssize_t count = 0;
  do {
    const iovec rest{const_cast<std::byte*>(memory_.data()) + transferred_,
                     memory_.size() - transferred_};
    count = ::preadv2(state().descriptor.get(), &rest, 1,
                      static_cast<off_t>(range_.offset + transferred_), RWF_NOWAIT);
    if (count > 0) transferred_ += static_cast<std::size_t>(count);
  } while (count > 0 && transferred_ < memory_.size());
  if (count < 0 && errno != EAGAIN) state().can_read_cache = false;
  if (transferred_ == 0) return false;  // Linux 5.9 and 5.10 can give 0 before the end of the file
  note_bytes(range_.way, transferred_);
  return count > 0 || (count == 0 && range_.extent == file_extent::some);
}

void file_transfer_base::submit_the_rest() {
  constexpr std::size_t most_in_one_call = 0x7ffff000;  // Linux's own limit
  const std::span rest = memory_.subspan(transferred_);
  submit({.what = is_read() ? file_call::kind::read : file_call::kind::write,
          .memory = rest.data(),
          .length = static_cast<std::uint32_t>(std::min(rest.size(), most_in_one_call)),
          .offset =
              state().has_offsets ? static_cast<std::int64_t>(range_.offset + transferred_) : -1});
}

void file_transfer_base::completed(std::uint64_t count) {
  transferred_ += count;
  note_bytes(range_.way, count);
  if (range_.extent == file_extent::some || transferred_ == memory_.size()) {
    publish_success();
  } else if (count == 0) {
    fail_naming_path(is_read() ? errc::truncated : std::make_error_code(std::errc::io_error));
  } else if (cancel_reason() != stop_reason::none) {
    give_way();
  } else {
    submit_the_rest();
  }
}

// The cache gave the first part. As with read(2), the error is left for the next call to meet.
bool file_transfer_base::salvage() noexcept {
  if (range_.extent == file_extent::whole || transferred_ == 0) return false;
  publish_success();
  return true;
}

void file_buffer_transfer_base::on_start() {
  loan_.begin(*this);
  memory_ = is_read() ? loan_.room() : std::span<const std::byte>(loan_.bytes());
  if (count_ == to_capacity) return;
  if (count_ > memory_.size()) {
    throw usage_error(fmt::format("the read at {} asks for {} bytes, but its buffer holds {}.",
                                  trace::place_of(site()), count_, memory_.size()));
  }
  memory_ = memory_.first(count_);
}

void file_buffer_transfer_base::on_end() noexcept {
  if (is_read() && (ending().succeeded() || transferred() > 0)) loan_.set_size(transferred());
  loan_.end();
}

}  // namespace orrery::detail
