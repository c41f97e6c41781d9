#include "orrery/sets/gate.hpp"

#include <fmt/format.h>

#include "orrery/trace/record.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery::detail {
namespace {

[[noreturn]] void refuse_members(std::string_view why) {
  throw usage_error(fmt::format("a gate was given {}. See lesson 11.", why));
}

}  // namespace

gate_operation::gate_operation(std::span<const operation_ref> members, std::size_t required,
                               bool successes_only)
    : required_(required), successes_only_(successes_only) {
  if (members.empty()) refuse_members("no members. It needs at least one");
  if (required > members.size()) {
    refuse_members(fmt::format("a count of {} and only {} members, so it could never open",
                               required, members.size()));
  }
  set_ = members.front().set;
  for (const operation_ref& member : members) {
    if (member.set == nullptr || member.set->at(member.slot).occupant == nullptr ||
        member.set->at(member.slot).generation != member.generation) {
      refuse_members(
          "a stale member: one that was never started, or has been finished or consumed");
    }
    if (member.set != set_)
      refuse_members(fmt::format("members of both {} and {}", set_->title(), member.set->title()));
    if ((members_ & bit_of(member.slot)) != 0)
      refuse_members(fmt::format("the operation in slot {} twice", member.slot));
    members_ |= bit_of(member.slot);
  }
  serial_ = set_->serial();
}

void gate_operation::prepare_for(slot_table& set, std::source_location site) {
  if (&set != set_) {
    refuse_members(fmt::format("members of {}, but is started at {} in {}", set_->title(),
                               trace::place_of(site), set.title()));
  }
  for (slot_mask rest = members_; rest != 0; rest &= rest - 1) {
    const slot& member = set.at(first_of(rest));
    if (member.occupant == nullptr || member.serial > serial_) {
      refuse_members(fmt::format("a member that was stale by the time it was started, at {}",
                                 trace::place_of(site)));
    }
  }
  slot_ = set.find_free_slot(site);
}

void gate_operation::drive(wake /*why*/) {
  if (!slot_) {
    throw usage_error(fmt::format(
        "the gate at {} was not given straight to its set's start().\n"
        "  A gate needs a slot of its own. To bound it in time, make a timer one of its members.",
        trace::place_of(site())));
  }
  owner().owning_set()->mark_as_gate(*slot_);
  is_wired_ = true;
  if (trace::is_on()) trace_wiring();
  wait_for_parts();
  review();
}

// Recurs through gates of gates, so at most 64 deep.
void gate_operation::review() noexcept {
  const slot_table::masks& slots = set_->state();
  const slot_mask ended = members_ & ~slots.active;
  const slot_mask met = successes_only_ ? members_ & slots.succeeded : ended;
  if (count_of(met) >= required_) {
    succeed(*set_, ended);
  } else if (count_of(met | (members_ & slots.active)) < required_) {
    fail(errc::unreachable);
  }
}

void gate_operation::trace_wiring() noexcept {
  trace::record(trace::gate_wired{id(), members_, required_, successes_only_});
}

void gate_operation::snapshot(trace::task_id owner) noexcept {
  operation::snapshot(owner);
  if (is_wired_) trace_wiring();
}

}  // namespace orrery::detail
