// dangling_borrow and unjoined_scope: a task outlives something that it needs.
#include <fmt/format.h>

#include "replay/check.hpp"

namespace orrery::replay {
namespace {

class lifetime_check final : public check {
 public:
  using check::check;

  void see(const state& before, const event& next, finding_list& found) override {
    const task* actor = before.acting_task();
    handle(
        next, [&](const trace::borrow_noted& e) { borrowers_[e.lender].push_back(e.task); },
        [&](const trace::child_ended& /*e*/) {
          if (actor != nullptr && !actor->frames.empty())
            end_frame(before, actor->frames.back().id, found);
        },
        [&](const trace::task_ended& /*e*/) { end_frame(before, actor_of(before), found); },
        [&](const trace::borrow_refused& e) {
          found.add({finding_kind::dangling_borrow, before.step + 1, actor_of(before), e.site,
                     fmt::format("{}{} would borrow a local of {} that is destroyed before its "
                                 "scope is joined, so spawn() refuses it.",
                                 who(before, e.task), at(e.site), lender(before, e.lender))});
        },
        [&](const trace::scope_abandoned& e) { abandon(before, e.scope, found); });
  }

  void conclude(const state& /*end*/, finding_list& /*found*/) const override {}

 private:
  // A frame that was awaited is not a task of its own, and has only a name.
  [[nodiscard]] std::string lender(const state& now, task_id id) const {
    const task* actor = now.acting_task();
    const bool is_inner = actor != nullptr && !actor->frames.empty() && now.find(id) == nullptr;
    if (!is_inner) return who(now, id);
    return actor->frames.back().id == id ? name_of(run_, actor->frames.back()) : "a caller";
  }

  void end_frame(const state& now, task_id frame, finding_list& found) {
    const auto* borrowers = lookup(borrowers_, frame);
    if (borrowers == nullptr) return;
    for (const task_id id : *borrowers) {
      const task* borrower = now.find(id);
      if (borrower == nullptr) continue;
      found.add({finding_kind::dangling_borrow, now.step + 1, id, borrower->started_at,
                 fmt::format("{} ends, and its locals with it, while {}{} still refers to one.",
                             lender(now, frame), who(now, id), at(borrower->started_at))});
    }
    borrowers_.erase(frame);
  }

  void abandon(const state& now, object_id id, finding_list& found) const {
    const object* scope = now.find(id);
    if (scope == nullptr) return;
    found.add({finding_kind::unjoined_scope, now.step + 1, actor_of(now), scope->site,
               fmt::format("{} destroys {}{} without joining it{}, which ends the program.",
                           who(now, actor_of(now)), title_of(run_, *scope),
                           scope->name.empty() ? "" : at(scope->site),
                           scope->level == 0
                               ? ""
                               : fmt::format(", with {} inside", count_of(scope->level, "task")))});
  }

  std::unordered_map<task_id, std::vector<task_id>> borrowers_;  // by the frame they borrow from
};

}  // namespace

std::unique_ptr<check> check_lifetimes(const recording& run) {
  return std::make_unique<lifetime_check>(run);
}

}  // namespace orrery::replay
