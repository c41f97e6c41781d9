#include "orrery/compose/fork.hpp"

namespace orrery::detail {

void fork::drive(wake /*why*/) {
  unfinished_ = 1;  // stands for this loop, so that an early branch can't look like the last
  for (std::size_t index = 0; operation_base* next = branch(index); ++index) {
    ++unfinished_;
    start_branch(*next, cancel_reason() != stop_reason::none ? cancel_reason() : verdict_);
  }
  one_has_ended();
}

void fork::on_cancel(stop_reason why) noexcept {
  for (std::size_t index = 0; operation_base* next = branch(index); ++index)
    next->request_cancel(why);
}

void fork::operation_ended(operation_base& ended) noexcept {
  const auto note = [&ended](operation_base*& first) { first = first != nullptr ? first : &ended; };
  note(ended.ending().result() == outcome::cancelled ? first_cancelled_ : first_finished_);
  if (ended.ending().failed()) note(first_failed_);

  if (verdict_ == stop_reason::none && cancel_reason() == stop_reason::none) {
    verdict_ = verdict_on(ended);
    if (verdict_ != stop_reason::none) on_cancel(verdict_);
  }
  one_has_ended();
}

void fork::one_has_ended() noexcept {
  if (--unfinished_ == 0) conclude();
}

void fork::end_without_value() noexcept {
  for (std::size_t index = 0; operation_base* next = branch(index); ++index) {
    if (next != first_failed_) next->trace_dropped();
  }
  if (first_failed_ != nullptr) {
    publish(first_failed_->ending());
  } else {
    give_way();
  }
}

}  // namespace orrery::detail
