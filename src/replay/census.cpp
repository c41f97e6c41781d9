#include "replay/census.hpp"

#include <utility>

#include "replay/names.hpp"
#include "replay/outline.hpp"

namespace orrery::replay {
namespace {

// Finds the scope that a task is in. A branch is in its owner's, and a chain of them may be long.
class scope_finder {
 public:
  explicit scope_finder(const state& now) : now_(&now) {}

  object_id scope_of(const task* member) {
    std::vector<task_id> climbed;
    object_id scope{};
    for (; member != nullptr; member = now_->find(now_->parent_of(*member))) {
      scope = member->scope;
      if (scope != object_id::none) break;
      const auto [known, is_new] = of_branch_.try_emplace(member->id);
      scope = known->second;
      if (!is_new) break;
      climbed.push_back(member->id);
    }
    for (const task_id id : climbed) of_branch_[id] = scope;
    return scope;
  }

 private:
  const state* now_;
  std::unordered_map<task_id, object_id> of_branch_;
};

void sort_into_scopes(const recording& run, const state& now, std::size_t deepest, census& into) {
  std::map<site_id, std::size_t> opened_at;
  for (const auto& [id, each] : now.objects) {
    if (is_scope(each.kind)) ++opened_at[each.site];
  }

  scope_finder finder(now);
  std::unordered_map<object_id, std::size_t> place_of_scope;
  std::map<std::pair<std::size_t, std::string>, std::size_t> crowds;
  std::vector<std::size_t> depths{0};
  into.scopes.emplace_back();
  for (const auto& [id, each] : now.objects) {
    if (!is_scope(each.kind)) continue;
    const std::size_t outer = place_of_scope[finder.scope_of(now.find(each.holder))];
    std::size_t place = depths[outer] < deepest ? into.scopes.size() : outer;
    if (place != outer && opened_at[each.site] > largest_uncrowded) {
      const std::string name = each.name.empty() ? title_of(run, each) : each.name;
      place = crowds.try_emplace({outer, std::string(family_of(name))}, place).first->second;
    }
    if (place == into.scopes.size()) {
      into.scopes.emplace_back();
      into.scopes[outer].inner.push_back(place);
      depths.push_back(depths[outer] + 1);
    }
    into.scopes[place].scopes.push_back(&each);
    place_of_scope[id] = place;
  }
  for (const auto& [id, each] : now.tasks) {
    into.scopes[place_of_scope[finder.scope_of(&each)]].tasks.push_back(&each);
  }
}

}  // namespace

census census_of(const recording& run, const state& now, std::size_t deepest) {
  census counted;
  sort_into_scopes(run, now, deepest, counted);
  std::map<object_id, std::size_t> queue_lengths;
  for (const task* ready : now.ready_queue()) {
    counted.place_in_queue[ready->id] = ++queue_lengths[ready->scheduler];
  }
  counted.waiters = waiter_table(now);
  for (const auto& [id, each] : now.tasks) {
    if (each.state == task_state::waiting) counted.suspended_at[each.site].push_back(&each);
  }
  for (const thread& each : now.threads) {
    if (each.scheduler != object_id::none) ++counted.schedulers;
  }
  return counted;
}

}  // namespace orrery::replay
