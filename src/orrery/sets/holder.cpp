#include "orrery/sets/holder.hpp"

#include <fmt/format.h>

#include "orrery/sets/composite.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery::detail {

void holder::occupy(operation_base& held, slot_table* set, std::size_t slot,
                    composite_base* parent) noexcept {
  held_ = &held;
  set_ = set;
  slot_ = slot;
  parent_ = parent;
  if (set != nullptr) set->occupy(slot, *this, parent != nullptr);
}

void holder::operation_ended(operation_base& ended) noexcept {
  if (set_ != nullptr) set_->operation_ended(slot_, ended.ending().result());
  if (parent_ != nullptr) parent_->child_has_ended();
}

void holder::cancel(std::source_location site) {
  if (set_ != nullptr) set_->check_scheduler(site);
  if (is_active()) held_->request_cancel(stop_reason::asked, site);
}

void holder::consume(std::source_location site) {
  check_collectable("consume", site);
  held_->trace_dropped();
  release(trace::slot_release::consumed, site);
}

void holder::abandon() noexcept {
  if (is_empty()) return;
  if (set_ != nullptr) set_->cancel_gates_that_need(slot_);
  if (is_active()) held_->abandon();
  held_->trace_dropped();
  release(trace::slot_release::abandoned, {});
}

void holder::release(trace::slot_release how, std::source_location site) noexcept {
  held_ = nullptr;
  if (slot_table* set = std::exchange(set_, nullptr)) set->release(slot_, how, site);
  destroy_operation();
}

operation_ref holder::reference() const noexcept {
  return set_ != nullptr ? operation_ref{set_, slot_, set_->at(slot_).generation} : operation_ref{};
}

placement holder::place_for_trace() noexcept {
  return {parent_ != nullptr ? parent_->id() : trace::operation_id::none,
          set_ != nullptr ? set_->id() : trace::object_id::none, slot_};
}

task_record* holder::owning_task() noexcept {
  return parent_ != nullptr ? parent_->owner().owning_task() : nullptr;
}

void holder::refuse_reuse(std::source_location site) const {
  throw usage_error(fmt::format(
      "the holder given at {} still holds the {} that was started at {}.\n"
      "  Call finish() or consume() on it before you start another operation in it. See lesson 10.",
      trace::place_of(site), held_->label(), trace::place_of(held_->site())));
}

void holder::refuse_collection(const char* action, std::source_location site) const {
  if (is_empty()) {
    throw usage_error(
        fmt::format("{}() at {} found no operation: none was started, or it has been collected.\n"
                    "  A result can be taken once. See lesson 10.",
                    action, trace::place_of(site)));
  }
  throw usage_error(
      fmt::format("{}() at {} was called on the {} started at {}, which is still active.\n"
                  "  Wait on its set until is_terminal(), or cancel() it first. See lesson 10.",
                  action, trace::place_of(site), held_->label(), trace::place_of(held_->site())));
}

}  // namespace orrery::detail
