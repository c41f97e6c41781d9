// Builds the graph. wait_cycles.cpp finds what is stuck in it.
#include "replay/wait_graph.hpp"

#include <algorithm>

#include "replay/recording.hpp"

namespace orrery::replay {

namespace labels = trace::labels;

wait_graph::wait_graph(const recording& run, const state& now) : run_(&run), now_(&now) {
  for (const auto& [id, each] : now.tasks) add(&each, &wait_node::task);
  expand_all();
  for (const auto& [key, index] : users_) {
    if (nodes_[index].end == wait_end::unknown && !is_scope(nodes_[index].object->kind))
      suspect_the_held_up(index);
  }
  for (const certainty level : {certainty::certain, certainty::probable, certainty::possible})
    mark_stuck(level);
}

wait_graph::wait_graph(const recording& run, const state& now, const task& waiter,
                       std::size_t most_nodes)
    : run_(&run), now_(&now), most_nodes_(most_nodes), guesses_(false) {
  add(&waiter, &wait_node::task);
  expand_all();
  mark_stuck(certainty::certain);
}

template <class Thing>
std::size_t wait_graph::add(const Thing* thing, const Thing* wait_node::* as) {
  const auto [at, is_new] = index_.try_emplace(thing, nodes_.size());
  if (is_new) nodes_.emplace_back().*as = thing;
  return at->second;
}

std::size_t wait_graph::add_users(const object& shared, bool of_givers) {
  const auto [at, is_new] = users_.try_emplace({shared.id, of_givers}, nodes_.size());
  if (!is_new) return at->second;
  nodes_.emplace_back();
  wait_node node;
  node.object = &shared;
  expand_users(shared, of_givers, node);
  nodes_[at->second] = std::move(node);
  return at->second;
}

void wait_graph::expand_all() {
  // Expanding a node adds others, so it is worked on outside the vector.
  // NOLINTNEXTLINE(modernize-loop-convert): the vector grows as we go
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    wait_node node = std::move(nodes_[index]);
    if (node.object == nullptr && nodes_.size() < most_nodes_) {
      if (node.task != nullptr) {
        expand_task(*node.task, node);
      } else {
        expand_operation(*node.operation, node);
      }
    }
    if (node.next.empty() && node.end == wait_end::none) node.end = wait_end::unknown;
    nodes_[index] = std::move(node);
  }
  before_.resize(nodes_.size());
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    for (const std::size_t next : nodes_[index].next) before_[next].push_back(index);
  }
}

void wait_graph::lead_to(task_id id, wait_node& node) {
  if (const task* other = now_->find(id)) node.next.push_back(add(other, &wait_node::task));
}

void wait_graph::expand_task(const task& waiter, wait_node& node) {
  node.needed = 1;
  if (waiter.state != task_state::waiting) {
    node.end = wait_end::progress;
  } else if (const operation* awaited = now_->find(waiter.waiting_on)) {
    node.next.push_back(add(awaited, &wait_node::operation));
  }
}

void wait_graph::expand_operation(const operation& op, wait_node& node) {
  const std::string_view label = run_->label(op.label);
  node.needed = 1;
  // Whoever gave it a time limit, or has won the race against it, is not held for good.
  if (op.deadline || label == labels::timer || label == labels::timeout ||
      op.cancelling == stop_reason::timeout) {
    node.end = wait_end::timer;
  } else if (label == labels::with_stop) {
    node.end = wait_end::outside;
  } else if (op.cancelling == stop_reason::lost_race) {
    node.end = wait_end::progress;
  }
  if (expand_branches(op, node)) return;

  const object* target = now_->find(op.gate ? op.set : op.object);
  if (op.result != outcome::pending || (op.woken_by.step != 0 && !op.gate)) {
    node.end = wait_end::progress;
  } else if (const stream_side* lease = lease_awaited_by(*now_, op)) {
    // The scheduler drives the holder, whatever the task that started it is doing.
    node.queues_for_lock = true;
    if (const operation* holder = now_->find(lease->holder))
      node.next.push_back(add(holder, &wait_node::operation));
  } else if (op.task != task_id::none) {
    lead_to(op.task, node);
    if (node.next.empty()) node.end = wait_end::progress;
  } else if (target != nullptr && !is_io(target->kind)) {
    expand_use(op, *target, node);
  } else if (label == labels::offload) {
    node.end = wait_end::pool;
  } else if (target != nullptr ||
             (op.armed != trace::source::none && op.armed != trace::source::queue)) {
    if (node.end == wait_end::none) node.end = wait_end::outside;
  }
}

bool wait_graph::expand_branches(const operation& op, wait_node& node) {
  if (op.children.size() > most_nodes_) return true;
  for (const operation_id id : op.children) {
    const operation* branch = now_->find(id);
    if (branch != nullptr && branch->result == outcome::pending)
      node.next.push_back(add(branch, &wait_node::operation));
  }
  const std::string_view label = run_->label(op.label);
  if (label != labels::race && label != labels::when_any) {
    node.needed = std::max<std::size_t>(node.next.size(), 1);
  } else if (op.cancelling != stop_reason::none) {
    node.end = wait_end::progress;  // the branch that was its way out may just have given way
  }
  return !node.next.empty();
}

// The members of a gate, or all that a set is waited on for.
void wait_graph::expand_slots(const operation& op, const object& set, wait_node& node) {
  for (std::size_t slot = 0; slot < set.slots.size(); ++slot) {
    const operation* member = now_->find(set.slots[slot].operation);
    if (slot_state_of(member) != slot_state::active &&
        slot_state_of(member) != slot_state::cancelling)
      continue;
    if (op.gate ? (op.gate->members >> slot & 1U) != 0 : !member->gate)
      node.next.push_back(add(member, &wait_node::operation));
  }
  const std::string_view label = run_->label(op.label);
  if (label == labels::drain || label == "wait_all") {
    node.needed = node.next.size();
  } else if (op.cancelling != stop_reason::none) {
    node.end = wait_end::progress;
  } else if (op.gate && !op.gate->successes_only) {
    const std::uint64_t missing = op.gate->required - progress_of(*now_, op).met;
    node.needed = static_cast<std::size_t>(std::min<std::uint64_t>(missing, node.next.size()));
  }
}

void wait_graph::expand_use(const operation& op, const object& target, wait_node& node) {
  if (target.kind == object_kind::set) {
    expand_slots(op, target, node);
  } else if (target.kind == object_kind::mutex) {
    node.queues_for_lock = true;
    // Where guards are handed on, the task that took the lock need not be the one that has it.
    const object_life* life = run_->history().find(target.id);
    if (life == nullptr || life->givers.empty()) lead_to(target.holder, node);
  } else if (guesses_ || is_scope(target.kind)) {
    node.next.push_back(add_users(target, run_->label(op.label) != labels::send));
  }
}

void wait_graph::expand_users(const object& shared, bool of_givers, wait_node& node) {
  if (is_scope(shared.kind)) {
    for (const task_id member : shared.members) {
      if (nodes_.size() >= most_nodes_) break;
      lead_to(member, node);
    }
    node.needed = node.next.size();
    return;
  }

  std::set<task_id> users;
  const auto gather = [&](const std::map<task_id, step_number>& first_uses) {
    for (const auto& [user, first_use] : first_uses) {
      if (first_use <= now_->step) users.insert(user);
    }
  };
  if (const object_life* life = run_->history().find(shared.id)) {
    gather(of_givers ? life->givers : life->takers);
    if (shared.kind == object_kind::semaphore) gather(life->takers);
  }
  for (const auto& [number, owner] : shared.buffers) {
    if (owner.place == buffer_place::task) users.insert(task_id{owner.id});
    const bool is_in_use =
        owner.place == buffer_place::operation || owner.place == buffer_place::kernel;
    if (const operation* user = is_in_use ? now_->find(operation_id{owner.id}) : nullptr)
      users.insert(user->owner);
  }
  for (const task_id user : users) lead_to(user, node);
  node.needed = 1;
  node.edges = certainty::probable;
  if (shared.kind == object_kind::shared_channel &&
      (node.next.empty() || *users.begin() == task_id::none)) {
    node.end = wait_end::other_thread;
  }
}

}  // namespace orrery::replay
