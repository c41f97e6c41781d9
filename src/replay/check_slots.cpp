// slot_leak: an operation has ended, is never collected, and its set has need of the slot.
//
// To leave one lying until the set goes is no leak. It becomes one when the set runs full, or goes
// on to start many more.
#include <fmt/format.h>

#include <algorithm>

#include "replay/check.hpp"

namespace orrery::replay {
namespace {

class slot_check final : public check {
 public:
  using check::check;

  void see(const state& before, const event& next, finding_list& found) override {
    handle(
        next,
        [&](const trace::operation_started& e) {
          if (e.set != object_id::none) ++starts_[e.set];
        },
        [&](const trace::operation_ended& e) {
          const operation* op = before.find(e.operation);
          if (op != nullptr && op->set != object_id::none && op->parent == operation_id::none)
            uncollected_[op->id] = {before.step + 1, starts_[op->set]};
        },
        [&](const trace::set_overflowed& e) {
          const object* set = before.find(e.set);
          if (set == nullptr) return;
          for (const slot& each : set->slots) {
            leftover* left = lookup(uncollected_, each.operation);
            if (left != nullptr && left->overflow == 0) left->overflow = before.step + 1;
          }
        },
        [&](const trace::slot_freed& e) {
          const operation* op = occupant_of(before, e.set, e.slot);
          if (op == nullptr) return;
          if (e.how == trace::slot_release::abandoned) judge(before, *op, found);
          uncollected_.erase(op->id);
        },
        [&](const trace::object_ended& e) { starts_.erase(e.object); });
  }

  void conclude(const state& end, finding_list& found) const override {
    for (const auto& [id, left] : uncollected_) {
      if (const operation* op = end.find(id)) judge(end, *op, found);
    }
  }

 private:
  struct leftover {
    step_number ended = 0;
    std::uint64_t starts_by_then = 0;
    step_number overflow = 0;
  };

  void judge(const state& now, const operation& op, finding_list& found) const {
    constexpr std::uint64_t least_later_starts = 16;
    const leftover* left = lookup(uncollected_, op.id);
    const object* set = now.find(op.set);
    const std::uint64_t* starts = lookup(starts_, op.set);
    if (left == nullptr || set == nullptr || starts == nullptr) return;
    const std::uint64_t later_starts = *starts - left->starts_by_then;
    if (left->overflow == 0 && later_starts < std::max(least_later_starts, 2 * set->capacity))
      return;
    const std::string harm = left->overflow != 0
                                 ? "so the set runs full"
                                 : fmt::format("while the set goes on to start {}",
                                               count_of(later_starts, "more operation"));
    found.add({finding_kind::slot_leak, left->overflow != 0 ? left->overflow : left->ended,
               op.owner, op.site,
               fmt::format("The {} in slot {} of {}{} has ended and is left uncollected, {}.",
                           short_name_of(run_, now, op), op.slot, title_of(run_, *set), at(op.site),
                           harm)});
  }

  std::unordered_map<object_id, std::uint64_t> starts_;
  std::map<operation_id, leftover> uncollected_;
};

}  // namespace

std::unique_ptr<check> check_slots(const recording& run) {
  return std::make_unique<slot_check>(run);
}

}  // namespace orrery::replay
