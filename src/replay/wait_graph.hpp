// Who waits for whom at one step, and which of those waits can never end.
//
// A task leads to the operation it waits on, an operation to its branches or to whoever could end
// it, and so on down to a timer, the outside world or a task that can run. A node is stuck when too
// few of the ways down from it come to such an end, which takes a cycle.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "replay/state.hpp"

namespace orrery::replay {

class recording;

enum class certainty : std::uint8_t {
  certain,   // a join, a future, a mutex or a lease says whom it waits for
  probable,  // a channel, semaphore, event or pool does not: these tasks have served it before
  possible,  // none has, but these are themselves held up by the waiter
};

enum class wait_end : std::uint8_t {
  none,
  progress,  // a task that is ready or running, or an operation whose step is due
  timer,
  outside,  // a socket, a file, a signal, a stop token
  pool,
  other_thread,
  unknown,
};

struct wait_node {
  // One of these three is set. An object stands between its waiters and its users, so that many of
  // each don't make an edge for every pair.
  const replay::task* task = nullptr;
  const replay::operation* operation = nullptr;
  const replay::object* object = nullptr;

  std::vector<std::size_t> next;
  std::size_t needed = 0;         // how many of `next` have to get on for this one to
  wait_end end = wait_end::none;  // a way on that needs none of them
  certainty edges = certainty::certain;
  bool queues_for_lock = false;  // a mutex or a lease
  std::optional<certainty> stuck;
};

struct wait_cycle {
  certainty is = certainty::certain;
  std::vector<const operation*>
      waits;  // each is for the owner of the next, and the last's for the first
};

// Points into the state that it was made from.
class wait_graph {
 public:
  // Of every task. Takes time in proportion to the state.
  wait_graph(const recording& run, const state& now);

  // Of what one task certainly waits for. Whatever lies beyond `most_nodes` counts as unknown.
  wait_graph(const recording& run, const state& now, const task& waiter, std::size_t most_nodes);

  [[nodiscard]] const std::vector<wait_node>& nodes() const { return nodes_; }
  [[nodiscard]] std::size_t node_of(const task& member) const { return index_.at(&member); }

  // No two share a task. The most certain come first.
  [[nodiscard]] std::vector<wait_cycle> cycles() const;

 private:
  template <class Thing>
  std::size_t add(const Thing* thing, const Thing* wait_node::* as);
  std::size_t add_users(const object& shared, bool of_givers);
  void expand_all();
  void expand_task(const task& waiter, wait_node& node);
  void expand_operation(const operation& op, wait_node& node);
  bool expand_branches(const operation& op, wait_node& node);
  void expand_slots(const operation& op, const object& set, wait_node& node);
  void expand_use(const operation& op, const object& target, wait_node& node);
  void expand_users(const object& shared, bool of_givers, wait_node& node);
  void lead_to(task_id id, wait_node& node);
  void suspect_the_held_up(std::size_t lonely);
  void mark_stuck(certainty level);
  [[nodiscard]] std::size_t stuck_successor(const wait_node& node,
                                            const std::vector<std::size_t>& walked_by,
                                            std::size_t walk) const;

  const recording* run_;
  const state* now_;
  std::size_t most_nodes_ = std::numeric_limits<std::size_t>::max();
  bool guesses_ = true;
  std::vector<wait_node> nodes_;
  std::vector<std::vector<std::size_t>> before_;  // the edges, backwards
  std::unordered_map<const void*, std::size_t> index_;
  std::map<std::pair<object_id, bool>, std::size_t> users_;
};

}  // namespace orrery::replay
