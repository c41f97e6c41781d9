#include "replay/state.hpp"

#include <algorithm>

#include "replay/lookup.hpp"

namespace orrery::replay {

const task* state::find(task_id id) const {
  return lookup(tasks, id);
}

const operation* state::find(operation_id id) const {
  return lookup(operations, id);
}

const object* state::find(object_id id) const {
  return lookup(objects, id);
}

const task* state::acting_task() const {
  return acting_thread < threads.size() ? find(threads[acting_thread].running) : nullptr;
}

std::vector<const task*> state::ready_queue() const {
  std::vector<const task*> queue;
  for (const auto& [id, each] : tasks) {
    if (each.state == task_state::ready) queue.push_back(&each);
  }
  std::sort(queue.begin(), queue.end(),
            [](const task* a, const task* b) { return a->queue_position < b->queue_position; });
  return queue;
}

task_id state::parent_of(const task& child) const {
  if (const operation* branch = find(child.operation)) return branch->owner;
  const object* scope = find(child.scope);
  return scope != nullptr ? scope->holder : task_id::none;
}

bool state::in_doubt() const {
  return std::any_of(threads.begin(), threads.end(), [](const thread& t) { return t.in_doubt; });
}

bool is_on_another_thread(const state& now, const operation& op) {
  const task* owner = now.find(op.owner);
  return owner != nullptr && owner->scheduler != now.threads[now.acting_thread].scheduler;
}

const stream_side* lease_awaited_by(const state& now, const operation& waiter) {
  const object* stream = now.find(waiter.object);
  if (stream == nullptr) return nullptr;
  for (const stream_side& side : stream->sides) {
    if (side.queue.contains(waiter.id)) return &side;
  }
  return nullptr;
}

const operation* occupant_of(const state& now, object_id set, std::uint64_t slot) {
  const object* table = now.find(set);
  if (table == nullptr || slot >= table->slots.size()) return nullptr;
  return now.find(table->slots[static_cast<std::size_t>(slot)].operation);
}

waiter_table::waiter_table(const state& now) {
  for (const auto& [id, each] : now.operations) {
    if (each.is_queued()) queues_[each.object].push_back(&each);
  }
}

const std::vector<const operation*>& waiter_table::of(object_id id) const {
  static const std::vector<const operation*> none;
  const auto* queue = lookup(queues_, id);
  return queue != nullptr ? *queue : none;
}

gate_progress progress_of(const state& now, const operation& gate) {
  gate_progress progress;
  const object* set = now.find(gate.set);
  if (set == nullptr || !gate.gate) return progress;
  for (std::size_t index = 0; index < set->slots.size(); ++index) {
    const operation* member = now.find(set->slots[index].operation);
    // Once the gate has ended its members may be finished, and their slots used again.
    if ((gate.gate->members >> index & 1U) == 0 || member == nullptr || member->id > gate.id)
      continue;
    if (member->result == outcome::pending) {
      ++progress.active;
    } else if (member->result == outcome::succeeded || !gate.gate->successes_only) {
      ++progress.met;
    }
  }
  if (gate.result == outcome::succeeded) progress.met = std::max(progress.met, gate.gate->required);
  progress.impossible =
      gate.result == outcome::failed ||
      (gate.result == outcome::pending && progress.met + progress.active < gate.gate->required);
  return progress;
}

}  // namespace orrery::replay
