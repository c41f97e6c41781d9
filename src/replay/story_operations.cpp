// The sentences about operations, slots and gates.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "replay/narrator.hpp"

namespace orrery::replay {
namespace {

namespace labels = trace::labels;

std::string list_of_slots(std::uint64_t mask) {
  std::vector<unsigned> slots;
  for (unsigned slot = 0; slot < 64; ++slot) {
    if ((mask >> slot & 1U) != 0) slots.push_back(slot);
  }
  if (slots.empty()) return "nothing";
  return fmt::format("slot{} {}", slots.size() == 1 ? "" : "s", fmt::join(slots, ", "));
}

}  // namespace

std::string narrator::tell(const trace::operation_started& e) const {
  const std::string started = run_.label(e.label) == labels::future
                                  ? "a wait for " + who(e.task)
                                  : with_article(run_.label(e.label));
  const std::string target = e.object != object_id::none ? " on " + what(e.object) : "";
  const std::string slot =
      e.set != object_id::none ? fmt::format(" in slot {} of {}", e.slot, what(e.set)) : "";
  if (e.parent == operation_id::none) {
    return fmt::format("{} starts {}{}{}{}.", actor(), started, target, slot, at(e.site));
  }
  return fmt::format("{} starts {}{}{}{}.", capitalized(what(e.parent)), started, target, slot,
                     e.set != object_id::none ? ", as its hidden child" : "");
}

std::string narrator::tell(const trace::operation_armed& e) const {
  const std::string armed = capitalized(what(e.operation));
  switch (e.on) {
    case trace::source::deadline:
      return fmt::format("{} has a deadline in {}.", armed,
                         format_duration(run_time(static_cast<std::int64_t>(e.detail))));
    case trace::source::queue: return armed + " takes its place in a wait queue.";
    case trace::source::child: return armed + " will go on when its child has ended.";
    case trace::source::readable:
    case trace::source::writable: {
      const operation* op = now_.find(e.operation);
      const bool has_object = op != nullptr && op->object != object_id::none;
      return fmt::format("{} waits for {} to be {}.", armed,
                         has_object ? what(op->object) : fmt::format("descriptor {}", e.detail),
                         to_string(e.on));
    }
    case trace::source::kernel: return armed + " is now in the kernel's hands.";
    case trace::source::none: return armed + " has taken a step, and goes on.";
    case trace::source::outside: break;
  }
  return armed + " waits for word from outside this thread.";
}

std::string narrator::tell(const trace::operation_woken& e) const {
  const operation* op = now_.find(e.operation);
  if (op != nullptr && op->is_in_kernel())
    return fmt::format("The kernel lets go of {}.", what(e.operation));
  const bool is_remote = op != nullptr && is_on_another_thread(now_, *op);
  return fmt::format("{} wakes {}{}.", actor(), what(e.operation),
                     is_remote ? ", on another thread" : "");
}

std::string narrator::stop_phrase(const trace::operation_cancelling& e) const {
  const std::string target = what(e.operation);
  const std::string owner = actor_or_owner(e.operation);
  const operation* op = now_.find(e.operation);
  const bool is_plain = op != nullptr && op->task == task_id::none;
  const std::string part = is_plain ? "its " + short_name_of(run_, now_, *op) : target;
  switch (e.why) {
    case stop_reason::asked: return fmt::format("{} cancels {}", actor(), target);
    case stop_reason::failure:
      return fmt::format("A branch has failed, so the when_all of {} cancels {}", owner, part);
    case stop_reason::timeout:
      return fmt::format("Time is up, so the with_timeout of {} cancels {}", owner, part);
    case stop_reason::lost_race:
      return fmt::format("The race of {} has a winner, so it cancels {}", owner, part);
    case stop_reason::stop_token:
      return fmt::format("A stop token has fired, and cancels {}", target);
    case stop_reason::abandoned:
      return fmt::format("{} abandons {}, which cancels it", actor(), target);
    default: return "The request to stop reaches " + target;
  }
}

std::string narrator::tell(const trace::operation_cancelling& e) const {
  const operation* op = now_.find(e.operation);
  const bool is_held = op != nullptr && op->is_in_kernel();
  return fmt::format("{}{}.{}", stop_phrase(e), at(e.site),
                     is_held ? " It can't end while the kernel has it." : "");
}

std::string narrator::tell(const trace::shield_held& e) const {
  const operation* shield = now_.find(e.operation);
  return fmt::format(
      "{}{} keeps the request out: the work behind it goes on, and the drain has to wait.",
      capitalized(what(e.operation)), shield != nullptr ? at(shield->site) : "");
}

std::string narrator::how_it_ends(const operation& op, const trace::operation_ended& e) const {
  if (e.result == outcome::failed && op.gate)
    return "fails: too few of its members can still succeed";
  if (e.result == outcome::failed) return fmt::format("fails with \"{}\"", first_line_of(e.error));
  const std::string_view label = run_.label(op.label);
  if (e.result == outcome::cancelled)
    return op.children.empty() && label != labels::scope ? "gives way" : "ends as cancelled";
  if (label == labels::timer) return "fires";
  if (op.gate) return "opens";
  if (op.cancelling != stop_reason::none && op.children.empty() && label != labels::scope) {
    return "has its result, which beats the cancellation";
  }
  const task* waker = op.armed == trace::source::kernel ? nullptr : now_.acting_task();
  return waker != nullptr && waker->id != op.owner && op.children.empty()
             ? "is completed by " + who(waker->id)
             : "ends";
}

std::string narrator::tell(const trace::operation_ended& e) const {
  const operation* op = now_.find(e.operation);
  if (op == nullptr) return "An operation ends.";
  const std::string ending =
      fmt::format("{}{} {}", capitalized(what(op->id)), at(op->site), how_it_ends(*op, e));
  const task* owner = now_.find(op->owner);
  if (owner != nullptr && owner->waiting_on == op->id)
    return fmt::format("{}, so {} is ready.", ending, who(owner->id));
  if (op->set != object_id::none && op->parent == operation_id::none) {
    return ending + ". The slot keeps the outcome until it is collected.";
  }
  return ending + ".";
}

std::string narrator::tell(const trace::work_began& e) const {
  return fmt::format("A pool worker begins {}. The scheduler is free meanwhile.",
                     what(e.operation));
}

std::string narrator::tell(const trace::work_ended& e) const {
  return fmt::format("The pool worker has finished {}.", what(e.operation));
}

std::string narrator::tell(const trace::drain_blocked& e) const {
  return fmt::format(
      "{} blocks the whole thread until {} lets go. Awaiting drain() first would not have.",
      actor(), what(e.operation));
}

std::string narrator::tell(const trace::gate_wired& e) const {
  const operation* gate = now_.find(e.operation);
  return fmt::format(
      "{} starts a gate in slot {}{}. It watches {}, and opens when {} of them {} {}.", actor(),
      gate != nullptr ? gate->slot : 0, gate != nullptr ? at(gate->site) : "",
      list_of_slots(e.members), e.required, e.required == 1 ? "has" : "have",
      e.successes_only ? "succeeded" : "ended");
}

std::string narrator::tell(const trace::batch_reported& e) const {
  if (e.slots == 0)
    return fmt::format("{} has nothing new to collect from {}.", actor(), what(e.set));
  return fmt::format("{} gets its batch from {}: {}.", actor(), what(e.set),
                     list_of_slots(e.slots));
}

std::string narrator::tell(const trace::slot_freed& e) const {
  const operation* op = occupant_of(now_, e.set, e.slot);
  if (op == nullptr) return fmt::format("Slot {} of {} is free again.", e.slot, what(e.set));
  std::string_view verb = "lets go of";
  if (e.how == trace::slot_release::finished) verb = "collects";
  if (e.how == trace::slot_release::consumed) verb = "discards";
  return fmt::format("{} {} {}{}. The slot is free again.",
                     op->parent != operation_id::none ? capitalized(what(op->parent)) : actor(),
                     verb, what(op->id), at(e.site));
}

}  // namespace orrery::replay
