// What the events about tasks and their operations do to a model.
#pragma once

#include "replay/transition.hpp"

namespace orrery::replay {

class task_transition : public transition {
 public:
  using transition::transition;
  using transition::operator();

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
  void operator()(const trace::task_arrived& e) {
    if (now_.find(e.task) == nullptr) (*this)(trace::task_created{e.task, e.function});
    now_.tasks[e.task].name = e.name;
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
    --nested();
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
      armed->deadline = later(is_simulated() ? here().clock : now_.time, e.detail);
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
};

}  // namespace orrery::replay
