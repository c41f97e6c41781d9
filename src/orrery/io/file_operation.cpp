#include "orrery/io/file_operation.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "orrery/core/scheduler_core.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery::detail {

file_state::file_state(std::filesystem::path where, std::source_location site)
    : local_object(object_kind::file, {}, site), path(std::move(where)) {
  enlist();
}

file_state::~file_state() {
  retire();
}

void file_state::adopt(unique_descriptor opened) noexcept {
  descriptor = std::move(opened);
  has_offsets = ::lseek(descriptor.get(), 0, SEEK_CUR) >= 0 || errno != ESPIPE;
  can_read_cache = has_offsets && (::fcntl(descriptor.get(), F_GETFL) & O_DIRECT) == 0;
}

void file_state::enter(std::source_location site) {
  access(site);
  ++operations_;
}

void file_state::leave_operation() noexcept {
  if (is_closed_ && has_one_operation()) descriptor = {};
  if (operations_ == 2) closer.wake_all_later();
  --operations_;
}

void file_state::mark_closed(std::source_location site) noexcept {
  if (operations_ == 0) {
    descriptor = {};
  } else {
    access_or_abort();
    if (!is_closed_) trace_closed(site);
  }
  is_closed_ = true;
}

bool file_operation::must_be_repeatable() const noexcept {
  return scheduler().is_simulated();
}

void file_operation::drive(wake why) {
  try {
    if (why == wake::outside) {
      take_completion();
    } else if (why == wake::queue) {
      begin();
    } else if (!file_) {
      throw usage_error(
          fmt::format("the {} at {} is on a file that was never opened, or has been moved from.\n"
                      "  Get one with co_await orrery::file::open(path). See lesson 12.",
                      label(), trace::place_of(site())));
    } else {
      file_->enter(site());
      has_entered_ = true;
      on_start();
      if (file_->is_closed_ || file_->is_closing) {
        fail_naming_path(errc::closed);
      } else {
        begin();
      }
    }
  } catch (...) {
    fail(std::current_exception());
  }
  tidy_if_ended();
}

void file_operation::submit(file_call call) {
  call.descriptor = file_->descriptor.get();
  request_.submit(*this, call);
  is_submitted_ = true;
  arm(outside::kernel);
  on_memory_moved(trace::buffer_place::kernel);
}

void file_operation::take_completion() {
  is_submitted_ = false;
  on_memory_moved(trace::buffer_place::operation);
  const std::int64_t result = request_.result();
  if (result >= 0) return completed(static_cast<std::uint64_t>(result));
  if (salvage()) return;

  // A ring passes on the kernel's own code for an interrupted call, ERESTARTSYS, as it is.
  constexpr int to_be_restarted = 512;
  const int error = static_cast<int>(-result);
  const bool was_interrupted = (error == EINTR || error == to_be_restarted) &&
                               request_.call().what != file_call::kind::close;
  if (cancel_reason() != stop_reason::none && (was_interrupted || error == ECANCELED)) {
    give_way();
  } else if (was_interrupted) {
    submit(request_.call());
  } else {
    fail_naming_path({error, std::system_category()});
  }
}

void file_operation::on_cancel(stop_reason /*why*/) noexcept {
  if (is_submitted_) {
    const file_call::kind what = request_.call().what;
    // Only opening, and a pipe or a terminal, can take for ever.
    const bool ends_soon = file_->has_offsets && what != file_call::kind::open;
    if (what == file_call::kind::close || (ends_soon && must_be_repeatable())) return;
    if (!request_.recall()) return;  // the drain goes on until the kernel answers
    on_memory_moved(trace::buffer_place::operation);
  } else {
    file_->is_closing = false;  // only a close() waits with no request
  }
  if (!salvage()) give_way();
  tidy_if_ended();
}

void file_operation::tidy_if_ended() noexcept {
  if (!has_ended() || !std::exchange(has_entered_, false)) return;
  on_end();
  file_->leave_operation();
}

void file_operation::fail_naming_path(std::error_code error) {
  const char* hint =
      error == std::errc::bad_file_descriptor ? ", whose file_mode does not allow that" : "";
  fail(std::make_exception_ptr(std::system_error(
      error, fmt::format("can't {} \"{}\"{}", action_, file_->path.native(), hint))));
}

}  // namespace orrery::detail
