// Sums up every wait of a program: alike ones are counted together, and the unusual come first.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "replay/names.hpp"
#include "replay/outline.hpp"
#include "replay/recording.hpp"
#include "replay/why.hpp"

namespace orrery::replay {
namespace {

constexpr std::size_t deepest_stack_shown = 8;

// So many tasks of one function are a crowd, in which a tenth or fewer can be the odd ones out.
constexpr std::size_t least_crowd = 10;

// Numbers the async stacks, so that equal ones have equal numbers however deep they are.
class stack_table {
 public:
  struct place {
    std::size_t stack = 0;
    site_id crowd{};  // the innermost function on the stack that a crowd of tasks run
  };

  explicit stack_table(const state& now) : now_(&now) {
    for (const auto& [id, each] : now.tasks) ++tasks_running_[each.function];
  }

  place place_of(const task& innermost) {
    std::vector<const task*> unknown;
    const task* above = &innermost;
    for (; above != nullptr && known_.try_emplace(above->id).second;
         above = now_->find(now_->parent_of(*above))) {
      unknown.push_back(above);
    }
    place found = above != nullptr ? known_[above->id] : place{};
    for (; !unknown.empty(); unknown.pop_back()) {
      const task& member = *unknown.back();
      site_id function = member.function;
      for (const frame& inner : member.frames) {
        found.stack = push(found.stack, function, inner.awaited_at);
        function = inner.function;
      }
      found.stack = push(found.stack, function, member.site);
      if (tasks_running_[member.function] >= least_crowd) found.crowd = member.function;
      known_[member.id] = found;
    }
    return found;
  }

 private:
  std::size_t push(std::size_t below, site_id function, site_id site) {
    return numbers_.try_emplace({below, function, site}, numbers_.size() + 1).first->second;
  }

  const state* now_;
  std::unordered_map<site_id, std::size_t> tasks_running_;
  std::unordered_map<task_id, place> known_;
  std::map<std::tuple<std::size_t, site_id, site_id>, std::size_t> numbers_;
};

std::string function_at(const recording& run, site_id function) {
  task unnamed;
  unnamed.function = function;
  return name_of(run, unnamed);
}

std::vector<stack_entry> async_stack_of(const recording& run, const state& now, const task& top) {
  std::vector<stack_entry> stack;
  for (const task* member = &top; member != nullptr; member = now.find(now.parent_of(*member))) {
    site_id site = member->site;
    for (std::size_t depth = member->frames.size(); depth > 0; --depth) {
      if (stack.size() == deepest_stack_shown) return stack;
      const frame& inner = member->frames[depth - 1];
      stack.push_back({function_at(run, inner.function), std::exchange(site, inner.awaited_at)});
    }
    if (stack.size() == deepest_stack_shown) break;
    stack.push_back({function_at(run, member->function), site});
  }
  return stack;
}

// What lies directly under a task's wait.
struct wait_traits {
  bool only_joins = true;  // tasks below it, whose stacks show this one
  bool is_dead_end = false;
  label_id label{};
  bool queues_for_lock = false;
};

wait_traits traits_of(const recording& run, const wait_graph& graph, const task& waiter) {
  const std::vector<wait_node>& nodes = graph.nodes();
  wait_traits traits;
  std::vector<std::size_t> to_visit = nodes[graph.node_of(waiter)].next;
  traits.only_joins = !to_visit.empty();
  std::set<std::size_t> seen;
  bool has_way_out = false;
  while (!to_visit.empty()) {
    const wait_node& node = nodes[to_visit.back()];
    const bool is_new = seen.insert(to_visit.back()).second;
    to_visit.pop_back();
    if (!is_new) continue;
    const bool is_branching = node.operation != nullptr && !node.queues_for_lock &&
                              !node.next.empty() && nodes[node.next.front()].operation != nullptr;
    if (is_branching) {
      to_visit.insert(to_visit.end(), node.next.begin(), node.next.end());
      has_way_out = has_way_out || node.end != wait_end::none;
      continue;
    }
    const std::string_view label = run.label(node.operation->label);
    const wait_node& last = node.next.empty() ? node : nodes[node.next.front()];
    if (label != trace::labels::task && label != trace::labels::scope) traits.only_joins = false;
    traits.is_dead_end = traits.is_dead_end || last.end == wait_end::unknown;
    has_way_out = has_way_out || last.end != wait_end::unknown;
    traits.label = node.operation->label;
    traits.queues_for_lock = traits.queues_for_lock || node.queues_for_lock;
  }
  traits.is_dead_end = traits.is_dead_end && !has_way_out;
  return traits;
}

struct tally {
  wait_group group;
  site_id crowd{};
  bool is_dead_end = false;
  std::optional<certainty> stuck;
  int urgency = 0;
};

void remark_on(const recording& run, tally& each, const wait_group* largest_of_crowd) {
  std::vector<std::string> remarks;
  if (each.stuck) {
    remarks.push_back(each.stuck == certainty::certain
                          ? "held up by a deadlock"
                          : fmt::format("{} held up by a deadlock", adverb_for(*each.stuck)));
    each.urgency += 4;
  }
  if (largest_of_crowd != nullptr && each.group.count * least_crowd <= largest_of_crowd->count) {
    remarks.push_back(
        fmt::format("the odd {} out: {} other {} tasks wait at {}",
                    each.group.count == 1 ? "one" : "ones", with_commas(largest_of_crowd->count),
                    function_at(run, each.crowd), place_of(run, largest_of_crowd->oldest->site)));
    each.urgency += 2;
  }
  // Where the beginning of a wait was not seen, neither were the tasks that used to end it.
  if (each.is_dead_end && each.group.longest.is_exact) {
    remarks.emplace_back("no task that is alive has been seen to end such a wait");
    each.urgency += 1;
  }
  each.group.remark = fmt::format("{}", fmt::join(remarks, "; "));
}

}  // namespace

wait_summary summary_of(const recording& run, const state& now) {
  const wait_graph graph(run, now);
  wait_summary summary;
  summary.cycles = graph.cycles();

  std::set<task_id> in_cycles;
  for (const wait_cycle& cycle : summary.cycles) {
    for (const operation* wait : cycle.waits) in_cycles.insert(wait->owner);
  }

  stack_table stacks(now);
  std::map<std::tuple<std::size_t, label_id, bool, std::optional<certainty>>, tally> tallies;
  for (const auto& [id, each] : now.tasks) {
    if (each.state == task_state::running) summary.running.push_back(&each);
    if (each.state == task_state::ready) ++summary.ready;
    if (each.state != task_state::waiting) continue;
    ++summary.waiting;
    if (in_cycles.contains(id)) continue;
    const wait_traits traits = traits_of(run, graph, each);
    if (traits.only_joins) {
      ++summary.joining;
      continue;
    }
    const stack_table::place place = stacks.place_of(each);
    const std::optional<certainty> stuck = graph.nodes()[graph.node_of(each)].stuck;
    tally& alike = tallies[{place.stack, traits.label, traits.queues_for_lock, stuck}];
    const wait_age age = age_of(run, now, each.since);
    wait_group& group = alike.group;
    if (group.count++ == 0 || age.length < group.shortest.length) group.shortest = age;
    if (group.oldest == nullptr || each.since < group.oldest->since) {
      group.oldest = &each;
      group.longest = age;
      alike.is_dead_end = traits.is_dead_end;
    }
    alike.crowd = place.crowd;
    alike.stuck = stuck;
  }

  std::map<site_id, const wait_group*> largest;
  for (const auto& [key, each] : tallies) {
    const wait_group*& so_far = largest[each.crowd];
    if (so_far == nullptr || each.group.count > so_far->count) so_far = &each.group;
  }
  std::vector<const tally*> ranked;
  for (auto& [key, each] : tallies) {
    remark_on(run, each, each.crowd != site_id::none ? largest[each.crowd] : nullptr);
    each.group.stack = async_stack_of(run, now, *each.group.oldest);
    ranked.push_back(&each);
  }
  // Of those that stand out the longest wait matters most, and of the others the commonest.
  std::sort(ranked.begin(), ranked.end(), [](const tally* a, const tally* b) {
    if (a->urgency != b->urgency) return a->urgency > b->urgency;
    if (a->urgency == 0 && a->group.count != b->group.count) return a->group.count > b->group.count;
    return std::pair(a->group.oldest->since, a->group.oldest->id) <
           std::pair(b->group.oldest->since, b->group.oldest->id);
  });
  for (const tally* each : ranked) summary.groups.push_back(each->group);
  return summary;
}

}  // namespace orrery::replay
