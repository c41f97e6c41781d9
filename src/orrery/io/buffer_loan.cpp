#include "orrery/io/buffer_loan.hpp"

#include "orrery/core/task_record.hpp"

namespace orrery::detail {
namespace {

void require_buffer(const unique_buffer& handle) {
  if (!handle.is_vacant()) return;
  throw usage_error(
      "a vacant unique_buffer was given to an I/O operation.\n"
      "  Acquire one from its pool first. If another operation has it, get it back with "
      "finish(handle). See lesson 12.");
}

}  // namespace

buffer_loan::buffer_loan(unique_buffer& handle) : handle_(&handle) {
  require_buffer(handle);
}

buffer_loan::buffer_loan(unique_buffer&& given) : buffer_loan(given) {
  take_ownership();
}

void buffer_loan::begin(operation_base& borrower) {
  if (handle_ != nullptr) buffer_ = std::move(*handle_);
  require_buffer(buffer_);
  lender_ = running_task_id();
  note_owner(trace::buffer_place::operation, borrower);
}

void buffer_loan::end() noexcept {
  if (handle_ == nullptr || !handle_->is_vacant() || buffer_.is_vacant()) return;
  *handle_ = std::move(buffer_);
  if (trace::is_on()) {
    item_rules<unique_buffer>::trace_owner(*handle_, trace::buffer_place::task,
                                           static_cast<std::uint64_t>(lender_));
  }
}

void buffer_loan::note_owner(trace::buffer_place place, operation_base& borrower) const noexcept {
  if (!trace::is_on() || buffer_.is_vacant()) return;
  item_rules<unique_buffer>::trace_owner(buffer_, place, static_cast<std::uint64_t>(borrower.id()));
}

void buffer_loan::take_ownership() noexcept {
  if (handle_ != nullptr) buffer_ = std::move(*std::exchange(handle_, nullptr));
}

void buffer_loan::check_target(const unique_buffer& target) const {
  if (buffer_) item_rules<unique_buffer>::check_target(target, buffer_);
}

void buffer_loan::hand_back(unique_buffer& target) noexcept {
  handle_ = &target;
  lender_ = running_task_id();
  end();
  handle_ = nullptr;
}

}  // namespace orrery::detail
