// Finds what is stuck in a wait graph, and the cycles that it is stuck on.
#include <algorithm>
#include <set>

#include "replay/wait_graph.hpp"

namespace orrery::replay {
namespace {

// The waits that lead from one task of the cycle to the next.
wait_cycle cycle_of(const std::vector<wait_node>& nodes, const std::vector<std::size_t>& ring,
                    certainty level) {
  wait_cycle cycle{level, {}};
  for (std::size_t place = 0; place < ring.size(); ++place) {
    const operation* wait = nodes[ring[place]].operation;
    const wait_node& after = nodes[ring[(place + 1) % ring.size()]];
    if (wait != nullptr && (after.operation == nullptr || nodes[ring[place]].queues_for_lock))
      cycle.waits.push_back(wait);
  }
  const auto oldest_task =
      std::min_element(cycle.waits.begin(), cycle.waits.end(),
                       [](const auto* a, const auto* b) { return a->owner < b->owner; });
  std::rotate(cycle.waits.begin(), oldest_task, cycle.waits.end());
  return cycle;
}

}  // namespace

// Nobody has ever served this object, perhaps because the task that would have is queueing for a
// lock that the waiter holds. Those that merely join the waiter are above it, and not suspect.
void wait_graph::suspect_the_held_up(std::size_t lonely) {
  constexpr std::size_t most_searched = 256;
  std::set<std::size_t> seen{lonely};
  std::vector<std::size_t> joiners{lonely};
  std::vector<std::size_t> behind_locks;
  const auto climb = [&](std::vector<std::size_t>& reached) {
    for (std::size_t place = 0; place < reached.size(); ++place) {
      for (const std::size_t above : before_[reached[place]]) {
        if (seen.size() >= most_searched) return;
        const wait_node& node = nodes_[above];
        const bool is_held = node.end == wait_end::none && node.needed == node.next.size();
        if (is_held && seen.insert(above).second)
          (node.queues_for_lock ? behind_locks : reached).push_back(above);
      }
    }
  };
  climb(joiners);
  climb(behind_locks);

  // From the top down, since the way down from a suspect passes through those that it waits for.
  wait_node& users = nodes_[lonely];
  std::reverse(behind_locks.begin(), behind_locks.end());
  for (const std::size_t suspect : behind_locks) {
    if (nodes_[suspect].task == nullptr) continue;
    users.next.push_back(suspect);
    users.end = wait_end::none;
    users.edges = certainty::possible;
    before_[suspect].push_back(lonely);
  }
}

// Frees every node that has a way out, trusting only edges of this level or better.
void wait_graph::mark_stuck(certainty level) {
  std::vector<std::size_t> missing(nodes_.size());
  std::vector<std::size_t> freed;
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    const wait_node& node = nodes_[index];
    missing[index] = node.end != wait_end::none || node.edges > level ? 0 : node.needed;
    if (missing[index] == 0) freed.push_back(index);
  }
  while (!freed.empty()) {
    const std::size_t below = freed.back();
    freed.pop_back();
    for (const std::size_t above : before_[below]) {
      if (missing[above] == 0) continue;
      if (--missing[above] == 0) freed.push_back(above);
    }
  }
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    if (missing[index] != 0 && !nodes_[index].stuck) nodes_[index].stuck = level;
  }
}

// Closes the cycle as soon as it can. But a task that has used both ends of a channel would close
// one on itself, so among guesses any other user goes first.
std::size_t wait_graph::stuck_successor(const wait_node& node,
                                        const std::vector<std::size_t>& walked_by,
                                        std::size_t walk) const {
  const auto rank = [&](std::size_t next) {
    if (!nodes_[next].stuck || *nodes_[next].stuck > *node.stuck) return 4;
    if (walked_by[next] == walk) return node.edges == certainty::certain ? 0 : 2;
    return walked_by[next] == 0 ? 1 : 3;
  };
  return *std::min_element(node.next.begin(), node.next.end(),
                           [&](std::size_t a, std::size_t b) { return rank(a) < rank(b); });
}

std::vector<wait_cycle> wait_graph::cycles() const {
  std::vector<wait_cycle> found;
  std::vector<std::size_t> walked_by(nodes_.size());
  std::size_t walk = 0;
  for (const certainty level : {certainty::certain, certainty::probable, certainty::possible}) {
    for (std::size_t start = 0; start < nodes_.size(); ++start) {
      if (nodes_[start].stuck != level || walked_by[start] != 0) continue;
      ++walk;
      std::vector<std::size_t> path;
      std::size_t at = start;
      for (; walked_by[at] == 0; at = stuck_successor(nodes_[at], walked_by, walk)) {
        walked_by[at] = walk;
        path.push_back(at);
      }
      if (walked_by[at] != walk) continue;
      path.erase(path.begin(), std::find(path.begin(), path.end(), at));
      wait_cycle cycle = cycle_of(nodes_, path, level);
      if (cycle.waits.size() > (level == certainty::certain ? 0U : 1U))
        found.push_back(std::move(cycle));
    }
  }
  return found;
}

}  // namespace orrery::replay
