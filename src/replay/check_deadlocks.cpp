// deadlock: tasks that wait for each other, or a scheduler on which nothing can wake anything.
//
// A cycle lasts until a cancellation breaks it. So it is enough to look when a wait that could be
// part of one is cancelled, and at the end, and the waits of a healthy program cost nothing.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "replay/check.hpp"
#include "replay/why.hpp"

namespace orrery::replay {
namespace {

class deadlock_check final : public check {
 public:
  using check::check;

  void see(const state& before, const event& next, finding_list& found) override {
    if (const auto* stop = std::get_if<trace::object_stopping>(&next)) {
      const object* stopped = before.find(stop->object);
      if (stop->why == stop_reason::deadlock && stopped != nullptr &&
          stopped->kind == object_kind::scheduler) {
        explain_standstill(before, stop->object, found);
      }
    } else if (const auto* cancel = std::get_if<trace::operation_cancelling>(&next)) {
      const operation* op = before.find(cancel->operation);
      const task* owner = op != nullptr ? before.find(op->owner) : nullptr;
      if (owner == nullptr || cancel->why == stop_reason::deadlock ||
          !may_close_a_cycle(before, *op))
        return;
      // The search is bounded, since thousands of tasks may be cancelled in one queue.
      constexpr std::size_t most_nodes = 256;
      for (const wait_cycle& cycle : wait_graph(run_, before, *owner, most_nodes).cycles())
        report(before, cycle, found);
    }
  }

  void conclude(const state& end, finding_list& found) const override {
    for (const wait_cycle& cycle : wait_graph(run_, end).cycles()) {
      if (cycle.is == certainty::certain && !is_reported(cycle)) found.add(describe(end, cycle));
    }
  }

 private:
  static constexpr std::size_t most_named = 6;

  // Branches and with_scope make a tree. It takes one of these to lead across it.
  [[nodiscard]] bool may_close_a_cycle(const state& now, const operation& op) const {
    const object* target = now.find(op.object);
    return run_.label(op.label) == trace::labels::future || lease_awaited_by(now, op) != nullptr ||
           (target != nullptr &&
            (target->kind == object_kind::mutex || target->kind == object_kind::async_scope));
  }

  [[nodiscard]] bool is_reported(const wait_cycle& cycle) const {
    return std::any_of(cycle.waits.begin(), cycle.waits.end(),
                       [this](const operation* wait) { return reported_.contains(wait->id); });
  }

  void report(const state& now, const wait_cycle& cycle, finding_list& found) {
    if (is_reported(cycle)) return;
    for (const operation* wait : cycle.waits) reported_.insert(wait->id);
    found.add(describe(now, cycle));
  }

  [[nodiscard]] finding describe(const state& now, const std::vector<const operation*>& waits,
                                 std::string_view opening) const {
    finding found{finding_kind::deadlock, 0, {}, waits.front()->site, {}};
    std::vector<std::string> sentences;
    for (const operation* wait : waits) {
      if (sentences.size() < most_named) sentences.push_back(sentence_for(run_, now, *wait));
      const task* owner = now.find(wait->owner);
      if (owner != nullptr && owner->since >= found.step) {
        found.step = owner->since;
        found.task = owner->id;
      }
      // The same line, whichever of the tasks came first.
      if (place_of(run_, wait->site) < place_of(run_, found.site)) found.site = wait->site;
    }
    if (found.step == 0) found.step = now.step;
    if (waits.size() > most_named)
      sentences.push_back(count_of(waits.size() - most_named, "more task"));
    found.message = fmt::format("{}: {}.", opening, fmt::join(sentences, "; "));
    return found;
  }

  [[nodiscard]] finding describe(const state& now, const wait_cycle& cycle) const {
    if (cycle.is != certainty::certain)
      return describe(now, cycle.waits, "Nothing can wake any task");
    return describe(now, cycle.waits,
                    cycle.waits.size() == 1
                        ? "A task waits for itself"
                        : count_of(cycle.waits.size(), "task") + " wait for each other");
  }

  // The scheduler has found that every one of its tasks is stuck, so here a guess is good enough.
  void explain_standstill(const state& now, object_id scheduler, finding_list& found) {
    const auto is_ours = [&](const operation& wait) {
      const task* owner = now.find(wait.owner);
      return owner != nullptr && owner->scheduler == scheduler;
    };
    // A wait that the first request left standing is cancelled again at once.
    const bool is_repeat = std::any_of(now.tasks.begin(), now.tasks.end(), [&](const auto& each) {
      return each.second.told_to_stop && standstills_.contains(scheduler) &&
             each.second.scheduler == scheduler;
    });
    if (is_repeat) return;
    standstills_.insert(scheduler);

    const wait_graph graph(run_, now);
    bool has_cycle = false;
    for (const wait_cycle& cycle : graph.cycles()) {
      if (!is_ours(*cycle.waits.front())) continue;
      has_cycle = true;
      report(now, cycle, found);
    }
    if (has_cycle) return;

    std::vector<const operation*> waits;
    for (const wait_node& node : graph.nodes()) {
      if (node.operation == nullptr || !is_ours(*node.operation)) continue;
      const wait_node* below = node.next.empty() ? nullptr : &graph.nodes()[node.next.front()];
      if (below == nullptr || below->edges != certainty::certain || below->end == wait_end::unknown)
        waits.push_back(node.operation);
    }
    finding standstill{finding_kind::deadlock, 0, {}, {}, "Nothing can wake any task."};
    if (!waits.empty()) standstill = describe(now, waits, "Nothing can wake any task");
    standstill.step = now.step + 1;
    found.add(std::move(standstill));
  }

  std::set<operation_id> reported_;
  std::set<object_id> standstills_;
};

}  // namespace

std::unique_ptr<check> check_deadlocks(const recording& run) {
  return std::make_unique<deadlock_check>(run);
}

}  // namespace orrery::replay
