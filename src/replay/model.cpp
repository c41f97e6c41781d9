#include "replay/model.hpp"

#include <algorithm>
#include <iterator>
#include <type_traits>

#include "orrery/trace/file_format.hpp"
#include "replay/lookup.hpp"

namespace orrery::replay {
namespace {

run_time later(run_time time, std::uint64_t nanoseconds) {
  const auto room = static_cast<std::uint64_t>((run_time::max() - time).count());
  return time + run_time(static_cast<std::int64_t>(std::min(nanoseconds, room)));
}

template <class Map, class Predicate>
void erase_where(Map& map, Predicate doomed) {
  for (auto at = map.begin(); at != map.end();)
    at = doomed(at->second) ? map.erase(at) : std::next(at);
}

}  // namespace

// One call operator for each event that changes the state.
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
    if (model_.is_restoring()) here().in_doubt = false;
    context().snapshot = model::snapshot_use::none;
  }

  // Tasks

  void operator()(const trace::task_created& e) {
    task& made = now_.tasks[e.task];
    made.id = e.task;
    made.function = made.site = e.function;
    made.since = now_.step;
    made.woken_by = actor();
  }
  void operator()(const trace::task_named& e) {
    if (task* named = lookup(now_.tasks, e.task)) named->name = e.name;
  }
  void operator()(const trace::task_dropped& e) { remove(e.task); }
  void operator()(const trace::task_sent& e) {
    if (task* sent = lookup(now_.tasks, e.task)) {
      sent->scheduler = e.scheduler;
      sent->woken_by = actor();
    }
  }
  void operator()(const trace::task_started& e) {
    const task* known = now_.find(e.task);
    const bool was_sent = known != nullptr && known->scheduler != object_id::none;
    const cause starter = was_sent ? known->woken_by : actor();
    task& started = start(e.task, e.role, e.scope, e.operation, e.site);
    started.woken_by = starter;
    if (e.at_once) started.queue_position = -started.queue_position;
  }
  void operator()(const trace::task_resumed& e) {
    here().running = e.task;
    context().last_end = {};
    if (task* resumed = running()) {
      become(*resumed, task_state::running);
      resumed->waiting_on = {};
      resumed->unwinding = false;
    }
  }
  void operator()(const trace::child_awaited& e) {
    task* parent = running();
    if (parent == nullptr || parent->id == e.child) return;
    const task* child = now_.find(e.child);
    push_frame(*parent, {e.child, child != nullptr ? child->function : site_id::none,
                         child != nullptr ? child->name : "", e.site});
    parent->site = parent->frames.back().function;
    remove(e.child);
  }
  void operator()(const trace::child_ended& e) {
    task* parent = running();
    if (parent == nullptr || parent->frames.empty()) return;
    parent->site = parent->frames.back().awaited_at;
    parent->frames.pop_back();
    --model_.nested_;
    if (e.result == outcome::succeeded) parent->exception.clear();
  }
  void operator()(const trace::exception_escaped& e) {
    if (task* thrower = running()) thrower->exception = e.message;
  }
  void operator()(const trace::task_yielded& e) {
    if (task* yielder = running()) {
      yielder->site = e.site;
      make_ready(*yielder, actor());
    }
    leave_task();
  }
  void operator()(const trace::task_waits& e) {
    if (task* waiter = running()) {
      become(*waiter, task_state::waiting);
      waiter->waiting_on = e.operation;
      if (const operation* awaited = now_.find(e.operation)) waiter->site = awaited->site;
    }
    leave_task();
  }
  void operator()(const trace::task_told_to_stop& e) {
    if (task* told = lookup(now_.tasks, e.task)) told->told_to_stop = true;
  }
  void operator()(const trace::cancellation_thrown& e) {
    if (task* unwinding = running()) unwinding->unwinding = true;
    visit_line(e.site);
  }
  void operator()(const trace::task_ended& /*e*/) {
    context().last_end = actor();
    context().last_end_scope = running() != nullptr ? running()->scope : object_id::none;
    remove(here().running);
    leave_task();
  }
  void operator()(const trace::borrow_noted& e) {
    if (task* borrower = lookup(now_.tasks, e.task)) borrower->lender = e.lender;
  }
  void operator()(const trace::task_detached& e) {
    if (task* loser = lookup(now_.tasks, e.task)) loser->detached = true;
  }
  void operator()(const trace::printed& e) { visit_line(e.site); }
  void operator()(const trace::watched& e) { visit_line(e.site); }
  void operator()(const trace::marked& e) { visit_line(e.site); }

  // Operations

  void operator()(const trace::operation_started& e) {
    const operation* parent = now_.find(e.parent);
    add_operation(e, parent != nullptr ? parent->owner : here().running);
    if (parent == nullptr) visit_line(e.site);
    if (slot* taken = occupy(e.set, e.slot, e.operation)) ++taken->generation;
  }
  void operator()(const trace::operation_armed& e) {
    operation* armed = lookup(now_.operations, e.operation);
    if (armed == nullptr) return;
    armed->woken_by = {};
    if (e.on == trace::source::deadline) {
      const bool simulated = model_.time_base_ == model::time_base::simulated;
      armed->deadline = later(simulated ? here().clock : now_.time, e.detail);
    } else {
      if (e.on == trace::source::none) armed->deadline.reset();
      armed->armed = e.on;
      armed->descriptor = e.detail;
    }
  }
  void operator()(const trace::operation_woken& e) {
    if (operation* woken = lookup(now_.operations, e.operation)) woken->woken_by = waker_of(*woken);
  }
  void operator()(const trace::operation_cancelling& e) {
    operation* asked = lookup(now_.operations, e.operation);
    if (asked != nullptr && asked->cancelling == stop_reason::none) asked->cancelling = e.why;
  }
  void operator()(const trace::shield_held& e) {
    if (operation* shield = lookup(now_.operations, e.operation)) shield->shield_held = true;
  }
  void operator()(const trace::operation_ended& e) {
    operation* ended = lookup(now_.operations, e.operation);
    if (ended == nullptr) return;
    ended->result = e.result;
    ended->error = e.error;
    ended->cancelling = stop_reason::none;
    ended->armed = trace::source::none;
    ended->deadline.reset();
    const cause waker = ended->woken_by.step != 0 ? ended->woken_by : waker_of(*ended);
    if (operation* parent = lookup(now_.operations, ended->parent)) parent->woken_by = waker;
    task* owner = lookup(now_.tasks, ended->owner);
    if (owner != nullptr && owner->waiting_on == e.operation) make_ready(*owner, waker);
    if (ended->set == object_id::none) now_.operations.erase(e.operation);
  }

  // Objects

  void operator()(const trace::object_opened& e) {
    object& opened = now_.objects[e.object];
    opened.id = e.object;
    opened.kind = e.kind;
    opened.name = e.name;
    opened.site = e.site;
    opened.scheduler = e.scheduler;
    opened.holder = e.holder;
    opened.capacity = e.capacity;
    opened.items_sent = e.items_sent;
    opened.closed = e.closed;
    opened.stopping = e.stopping;
    // The levels of scopes and sets are counted from their tasks and slots.
    if (e.kind == object_kind::set) {
      opened.slots.resize(
          static_cast<std::size_t>(std::min<std::uint64_t>(e.capacity, trace::max_slots)));
    } else if (!is_scope(e.kind)) {
      set_level(opened, e.level);
    }
  }
  void operator()(const trace::object_stopping& e) {
    object* stopped = lookup(now_.objects, e.object);
    // A set cancels what it holds at that moment, and is then as good as new.
    if (stopped != nullptr && stopped->kind != object_kind::set) stopped->stopping = true;
    visit_line(e.site);
  }
  void operator()(const trace::object_closed& e) {
    if (object* closed = lookup(now_.objects, e.object)) closed->closed = true;
    visit_line(e.site);
  }
  void operator()(const trace::object_ended& e) { now_.objects.erase(e.object); }
  void operator()(const trace::gate_wired& e) {
    if (operation* wired = lookup(now_.operations, e.operation)) {
      wired->gate = gate{e.members, e.required, e.successes_only};
    }
  }
  void operator()(const trace::batch_reported& e) {
    object* set = lookup(now_.objects, e.set);
    for (std::size_t index = 0; set != nullptr && index < set->slots.size(); ++index) {
      if ((e.slots >> index & 1U) != 0) set->slots[index].reported = true;
    }
  }
  void operator()(const trace::slot_freed& e) {
    occupy(e.set, e.slot, operation_id::none);
    visit_line(e.site);
  }
  void operator()(const trace::item_sent& e) {
    if (object* channel = lookup(now_.objects, e.channel)) {
      channel->items_sent = e.item;
      ++channel->level;
      // An item that is handed straight over was never in the buffer.
      channel->high_water =
          std::max(channel->high_water, std::min(channel->level, channel->capacity));
    }
  }
  void operator()(const trace::item_received& e) {
    if (object* channel = lookup(now_.objects, e.channel)) {
      channel->level = channel->items_sent - std::min(channel->items_sent, e.item);
    }
  }
  void operator()(const trace::permit_taken& e) { change_permits(e.object, e.left, e.task); }
  void operator()(const trace::permit_returned& e) { change_permits(e.object, e.left, {}); }
  void operator()(const trace::event_changed& e) { change_permits(e.object, e.is_set ? 1 : 0, {}); }
  void operator()(const trace::buffer_moved& e) {
    object* pool = lookup(now_.objects, e.pool);
    if (pool == nullptr) return;
    if (e.to == buffer_place::pool) {
      model_.nested_ -= pool->buffers.erase(e.buffer);
    } else if (pool->buffers.insert_or_assign(e.buffer, buffer_owner{e.to, e.owner}).second) {
      ++model_.nested_;
    }
    pool->level = pool->capacity - std::min<std::uint64_t>(pool->capacity, pool->buffers.size());
    pool->high_water = std::max<std::uint64_t>(pool->high_water, pool->buffers.size());
  }

 private:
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
    if (object* counter = counting_scope(started)) set_level(*counter, counter->level + 1);
    return started;
  }

  void remove(task_id id) {
    const task* gone = now_.find(id);
    if (gone == nullptr) return;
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

  model& model_;
  state& now_;
};

model::snapshot_use model::snapshot() const {
  return contexts_.empty() ? snapshot_use::none : contexts_[now_.acting_thread].snapshot;
}

bool model::is_step(const event& next) const {
  if (snapshot() != snapshot_use::none) return std::holds_alternative<trace::gap>(next);
  return std::visit(
      [](const auto& e) {
        using type = std::decay_t<decltype(e)>;
        if constexpr (std::is_same_v<type, std::monostate>) {
          return false;
        } else {
          return type::is_step;
        }
      },
      next);
}

bool model::ignores(const event& next) const {
  return snapshot() == snapshot_use::skipping &&
         !is_one_of<trace::gap, trace::snapshot_ended, trace::tick, trace::thread_switched>(next);
}

void model::apply(const event& next) {
  if (ignores(next)) return;
  transition change(*this);
  if (contexts_.empty()) change(trace::thread_switched{0});
  if (is_step(next)) ++now_.step;
  std::visit(change, next);
}

std::size_t model::weight() const {
  return now_.threads.size() + now_.tasks.size() + now_.operations.size() +
         4 * now_.objects.size() + nested_;
}

}  // namespace orrery::replay
