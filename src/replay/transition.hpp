// What the events about threads, time and snapshots do to a model, and the moves that all events
// share.
//
// There is one call operator for each event. transition_tasks.hpp and transition_objects.hpp add
// the rest.
#pragma once

#include <algorithm>
#include <iterator>
#include <utility>

#include "replay/lookup.hpp"
#include "replay/model.hpp"

namespace orrery::replay {

inline run_time later(run_time time, std::uint64_t nanoseconds) {
  const auto room = static_cast<std::uint64_t>((run_time::max() - time).count());
  return time + run_time(static_cast<std::int64_t>(std::min(nanoseconds, room)));
}

template <class Map, class Predicate>
void erase_where(Map& map, Predicate doomed) {
  for (auto at = map.begin(); at != map.end();)
    at = doomed(at->second) ? map.erase(at) : std::next(at);
}

class transition {
 public:
  explicit transition(model& changed) : model_(changed), now_(changed.now_) {}

  template <class Event>
  void operator()(const Event& /*changes_nothing*/) {}

  // Threads and time

  void operator()(const trace::thread_switched& e) {
    now_.acting_thread = static_cast<thread_index>(e.thread);
    const std::size_t count = std::max<std::size_t>(now_.threads.size(), now_.acting_thread + 1);
    now_.threads.resize(count);
    model_.contexts_.resize(count);
  }
  void operator()(const trace::thread_began& e) { here().role = e.role; }
  void operator()(const trace::tick& e) {
    here().real_time = later(here().real_time, e.elapsed);
    if (model_.time_base_ == model::time_base::real) reach(here().real_time - model_.origin_);
  }
  void operator()(const trace::clock_jumped& e) { set_clock(later(here().clock, e.by)); }
  void operator()(const trace::scheduler_started& e) {
    enter_scheduler(e.scheduler, e.simulated);
    here().clock = now_.time;
    context().clock_origin = now_.time - std::min(now_.time, later({}, e.clock));
  }
  void operator()(const trace::scheduler_finished& e) {
    if (here().in_doubt) forget_work_of(e.scheduler);
    here().scheduler = {};
    here().in_doubt = false;
  }
  void operator()(const trace::work_began& e) { here().working = e.operation; }
  void operator()(const trace::work_ended& /*e*/) { here().working = {}; }

  // Gaps and snapshots

  void operator()(const trace::gap& /*e*/) {
    here().in_doubt = true;
    here().running = {};
    context().snapshot = model::snapshot_use::none;
  }
  void operator()(const trace::snapshot_began& e) {
    const bool is_news = here().in_doubt || here().scheduler != e.scheduler;
    context().snapshot = is_news ? model::snapshot_use::restoring : model::snapshot_use::skipping;
    if (!is_news) return;
    forget_work_of(e.scheduler);
    enter_scheduler(e.scheduler, e.simulated);
    if (e.simulated) set_clock(later(context().clock_origin, e.clock));
  }
  void operator()(const trace::snapshot_task& e) {
    task& restored = start(e.task, e.role, e.scope, e.operation, e.started_at);
    restored.function = e.function;
    restored.name = e.name;
    restored.state = e.state == task_state::waiting ? e.state : task_state::ready;
    restored.site = e.site;
    restored.waiting_on = e.waiting_on;
    restored.told_to_stop = e.told_to_stop;
    restored.since = 0;
    restored.woken_by = {};
  }
  void operator()(const trace::snapshot_frame& e) {
    if (task* inside = lookup(now_.tasks, e.task)) {
      push_frame(*inside, {e.child, e.function, std::string(e.name), e.site});
    }
  }
  void operator()(const trace::snapshot_operation& e) {
    operation& restored = add_operation(e, e.owner);
    restored.result = e.result;
    restored.cancelling = e.cancelling;
    restored.since = 0;
  }
  void operator()(const trace::snapshot_slot& e) {
    if (slot* restored = occupy(e.set, e.slot, e.operation)) {
      restored->generation = e.generation;
      restored->reported = e.reported;
    }
  }
  void operator()(const trace::snapshot_ended& /*e*/) {
    if (model_.is_restoring()) {
      here().in_doubt = false;
      // A thread with no scheduler changes only what threads share, which has just been described.
      for (thread& each : now_.threads) each.in_doubt &= each.scheduler != object_id::none;
    }
    context().snapshot = model::snapshot_use::none;
  }

 protected:
  thread& here() { return now_.threads[now_.acting_thread]; }
  model::thread_context& context() { return model_.contexts_[now_.acting_thread]; }
  task* running() { return lookup(now_.tasks, here().running); }
  cause actor() { return {now_.step, now_.acting_thread, here().running}; }

  // What waits for a task, or for its scope, hears of its end when the task is no longer running.
  cause waker_of(const operation& woken) {
    const cause end = context().last_end;
    const bool joins = woken.object != object_id::none && woken.object == context().last_end_scope;
    return end.task != task_id::none && (woken.task == end.task || joins) ? end : actor();
  }

  void reach(run_time time) { now_.time = std::max(now_.time, time); }

  void set_clock(run_time reading) {
    here().clock = reading;
    if (model_.time_base_ == model::time_base::simulated) reach(reading);
  }

  void enter_scheduler(object_id scheduler, bool simulated) {
    here().scheduler = scheduler;
    here().running = {};
    if (model_.time_base_ != model::time_base::not_begun) return;
    model_.time_base_ = simulated ? model::time_base::simulated : model::time_base::real;
    model_.origin_ = here().real_time;
  }

  // After a gap, whatever we believed about this thread's work may be wrong.
  void forget_work_of(object_id scheduler) {
    const object_id earlier = here().scheduler;
    const auto belongs = [&](object_id id) {
      return id != object_id::none && (id == scheduler || id == earlier);
    };
    std::vector<task_id> lost;
    for (const auto& [id, each] : now_.tasks) {
      const bool made_here =
          each.state == task_state::created && each.woken_by.thread == now_.acting_thread;
      if (made_here || belongs(each.scheduler)) lost.push_back(id);
    }
    for (const task_id id : lost) remove(id);
    erase_where(now_.operations,
                [&](const operation& op) { return now_.find(op.owner) == nullptr; });
    erase_where(now_.objects, [&](const object& each) { return belongs(each.scheduler); });
  }

  void visit_line(site_id site) {
    task* visitor = running();
    if (visitor != nullptr && site != site_id::none) visitor->site = site;
  }

  void become(task& changed, task_state state) const {
    changed.state = state;
    changed.since = now_.step;
  }

  void make_ready(task& woken, cause waker) {
    become(woken, task_state::ready);
    woken.waiting_on = {};
    woken.woken_by = waker;
    woken.queue_position = ++model_.enqueued_;
  }

  void leave_task() {
    if (task* left = running()) left->exception.clear();
    here().running = {};
  }

  task& start(task_id id, task_role role, object_id scope, operation_id branch, site_id site) {
    task& started = now_.tasks[id];
    started.id = id;
    started.role = role;
    started.scheduler = here().scheduler;
    started.scope = scope;
    started.operation = branch;
    started.started_at = site;
    make_ready(started, actor());
    if (operation* runner = lookup(now_.operations, branch)) runner->task = id;
    if (object* home = lookup(now_.objects, scope)) home->members.insert(id);
    if (object* counter = counting_scope(started)) set_level(*counter, counter->level + 1);
    return started;
  }

  void remove(task_id id) {
    const task* gone = now_.find(id);
    if (gone == nullptr) return;
    if (object* home = lookup(now_.objects, gone->scope)) home->members.erase(id);
    object* counter = counting_scope(*gone);
    if (counter != nullptr && counter->level > 0) --counter->level;
    model_.nested_ -= gone->frames.size();
    now_.tasks.erase(id);
  }

  object* counting_scope(const task& member) {
    return member.role == task_role::child ? lookup(now_.objects, member.scope) : nullptr;
  }

  void push_frame(task& inside, frame child) {
    inside.frames.push_back(std::move(child));
    ++model_.nested_;
  }

  template <class Event>
  operation& add_operation(const Event& e, task_id owner) {
    if (operation* parent = lookup(now_.operations, e.parent)) {
      auto& siblings = parent->children;
      while (!siblings.empty() && now_.find(siblings.back()) == nullptr) siblings.pop_back();
      siblings.push_back(e.operation);
    }
    operation& added = now_.operations[e.operation];
    added.id = e.operation;
    added.label = e.label;
    added.site = e.site;
    added.owner = owner;
    added.parent = e.parent;
    added.object = e.object;
    added.task = e.task;
    added.since = now_.step;
    return added;
  }

  // Puts an operation, or none, into a slot. The one that was there leaves the state.
  slot* occupy(object_id set_id, std::uint64_t index, operation_id occupant) {
    object* set = lookup(now_.objects, set_id);
    if (set == nullptr || index >= set->slots.size()) return nullptr;
    slot& changed = set->slots[static_cast<std::size_t>(index)];
    if (changed.operation != operation_id::none) {
      now_.operations.erase(changed.operation);
      --set->level;
    }
    if (occupant != operation_id::none) set_level(*set, set->level + 1);
    if (operation* placed = lookup(now_.operations, occupant)) {
      placed->set = set_id;
      placed->slot = static_cast<std::uint32_t>(index);
    }
    changed.operation = occupant;
    changed.reported = false;
    return &changed;
  }

  static void set_level(object& changed, std::uint64_t level) {
    changed.level = level;
    // A pool's level is what it has free, but its mark is of what was in use.
    if (changed.kind != object_kind::buffer_pool)
      changed.high_water = std::max(changed.high_water, level);
  }

  void change_permits(object_id id, std::uint64_t level, task_id holder) {
    if (object* changed = lookup(now_.objects, id)) {
      set_level(*changed, level);
      if (changed->kind == object_kind::mutex) changed->holder = holder;
    }
  }

  [[nodiscard]] bool is_simulated() const { return model_.is_simulated(); }
  std::size_t& nested() { return model_.nested_; }

  model& model_;
  state& now_;
};

}  // namespace orrery::replay
