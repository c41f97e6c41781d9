#include "replay/drain_tracker.hpp"

#include <utility>

#include "replay/handle.hpp"
#include "replay/lookup.hpp"
#include "replay/names.hpp"
#include "replay/recording.hpp"
#include "replay/story.hpp"

namespace orrery::replay {

void drain_tracker::before(const state& now, const event& next) {
  handle(
      next, [&](const trace::object_stopping& e) { stop_object(now, e); },
      [&](const trace::operation_cancelling& e) { cancel_operation(now, e); },
      [&](const trace::task_told_to_stop& e) { tell_task(now, e); },
      [&](const trace::task_ended& /*e*/) { end_task(now); },
      [&](const trace::operation_ended& e) { end_operation(now, e); },
      [&](const trace::drain_blocked& e) {
        if (drained_operation* listed = row_of(e.operation)) listed->blocked_thread = true;
      },
      [&](const trace::object_ended& e) { end_object(now, e.object); });
}

void drain_tracker::stop_object(const state& now, const trace::object_stopping& stopped) {
  if (stopped.why == stop_reason::inherited && drain_of(stopped.object)) return;
  const std::size_t index =
      begin(now, stopped.why, stopped.site, title_of_stop(*run_, now, stopped));
  history_->drains[index].object = stopped.object;
  objects_[stopped.object] = index;
}

void drain_tracker::cancel_operation(const state& now,
                                     const trace::operation_cancelling& cancelled) {
  const operation* op = now.find(cancelled.operation);
  if (op == nullptr || drain_of(op->id)) return;

  drain_index index = drain_of(op->parent);
  if (!begins_a_drain(*run_, now, *op, cancelled.why)) {
    if (!index) index = drain_of(op->set);
    if (!index) index = drain_of(op->owner);
  } else if (const std::size_t* shared = lookup(begun_by_, op->parent)) {
    index = *shared;
  } else {
    index = begin(now, cancelled.why, cancelled.site, title_of_stop(*run_, now, cancelled));
    if (op->parent != operation_id::none) begun_by_[op->parent] = *index;
  }
  if (!index) return;

  reached_operation& reached = operations_[op->id];
  reached.drain = *index;
  const std::string_view label = run_->label(op->label);
  const object* target = now.find(op->object);
  if (target != nullptr && !target->stopping &&
      (target->kind == object_kind::scope || target->kind == object_kind::set)) {
    objects_[op->object] = *index;  // it is about to pass the request on
  }
  // An operation that leads to tasks, or that its own stopped task waits for, shows as those tasks.
  const bool is_leaf =
      op->children.empty() && label != trace::labels::task && label != trace::labels::scope;
  if (is_leaf &&
      (op->set != object_id::none || drain_of(op->owner) != index || op->is_in_kernel())) {
    auto& listed = history_->drains[*index].operations;
    reached.row = listed.size();
    listed.push_back({short_name_of(*run_, now, *op), op->site});
    listed.back().held_by_kernel = op->is_in_kernel();
    wait_for_one_more(*index);
  }
}

void drain_tracker::tell_task(const state& now, const trace::task_told_to_stop& told) {
  const task* reached = now.find(told.task);
  task_life* life = lookup(history_->tasks, told.task);
  if (reached == nullptr || life == nullptr || life->drain) return;
  if (told.why == stop_reason::abandoned) {
    life->drain = begin(now, told.why, {}, title_of_stop(*run_, now, told));
  } else if (told.why != stop_reason::inherited) {
    life->drain = drain_of(reached->scheduler);
  } else {
    life->drain = reached->role == task_role::branch ? drain_of(reached->operation)
                                                     : drain_of(reached->scope);
  }
  if (life->drain && is_reached_directly(*life)) {
    history_->drains[*life->drain].tasks.push_back(life->id);
    wait_for_one_more(*life->drain);
  }
}

void drain_tracker::end_task(const state& now) {
  const task* ending = now.acting_task();
  const task_life* life = ending != nullptr ? history_->find(ending->id) : nullptr;
  if (life != nullptr && life->drain && is_reached_directly(*life)) {
    one_has_ended(*life->drain, now.step + 1);
  }
}

void drain_tracker::end_operation(const state& now, const trace::operation_ended& ended) {
  if (drained_operation* listed = row_of(ended.operation)) {
    listed->ended = now.step + 1;
    listed->result = ended.result;
    // One that ends with no word from the kernel was taken back before the kernel had begun.
    const operation* op = now.find(ended.operation);
    if (op != nullptr && op->is_in_kernel()) listed->held_by_kernel = false;
    one_has_ended(operations_.at(ended.operation).drain, listed->ended);
  }
  operations_.erase(ended.operation);
  begun_by_.erase(ended.operation);
}

// The drain of a with_scope ends with its join.
void drain_tracker::end_object(const state& now, object_id id) {
  const object* ended = now.find(id);
  const drain_index index = drain_of(id);
  if (ended != nullptr && ended->kind == object_kind::scope && index &&
      history_->drains[*index].object == id) {
    history_->drains[*index].ended = now.step + 1;
  }
  objects_.erase(id);
}

std::size_t drain_tracker::begin(const state& now, stop_reason reason, site_id site,
                                 std::string title) {
  const task* asker = now.acting_task();
  drain& begun = history_->drains.emplace_back();
  begun.reason = reason;
  begun.asked = {now.step + 1, now.acting_thread, asker != nullptr ? asker->id : task_id::none};
  begun.site = site;
  begun.title = std::move(title);
  begun.ended = begun.asked.step;
  unfinished_.push_back(0);
  return history_->drains.size() - 1;
}

drained_operation* drain_tracker::row_of(operation_id id) {
  const reached_operation* reached = lookup(operations_, id);
  if (reached == nullptr || !reached->row) return nullptr;
  return &history_->drains[reached->drain].operations[*reached->row];
}

void drain_tracker::wait_for_one_more(std::size_t drain) {
  ++unfinished_[drain];
  history_->drains[drain].ended = never;
}

void drain_tracker::one_has_ended(std::size_t drain, step_number step) {
  if (unfinished_[drain] == 0) return;
  if (--unfinished_[drain] == 0) history_->drains[drain].ended = step;
}

drain_tracker::drain_index drain_tracker::drain_of(task_id id) const {
  const task_life* life = history_->find(id);
  return life != nullptr ? life->drain : std::nullopt;
}

drain_tracker::drain_index drain_tracker::drain_of(operation_id id) const {
  const reached_operation* reached = lookup(operations_, id);
  return reached != nullptr ? drain_index(reached->drain) : std::nullopt;
}

drain_tracker::drain_index drain_tracker::drain_of(object_id id) const {
  const std::size_t* index = lookup(objects_, id);
  return index != nullptr ? drain_index(*index) : std::nullopt;
}

bool drain_tracker::is_reached_directly(const task_life& life) const {
  return drain_of(life.parent) != life.drain;
}

}  // namespace orrery::replay
