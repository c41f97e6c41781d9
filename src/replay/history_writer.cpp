#include "replay/history_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "replay/handle.hpp"
#include "replay/lookup.hpp"
#include "replay/names.hpp"
#include "replay/recording.hpp"

namespace orrery::replay {
namespace {

// Operations nest as deep as one expression does, so a real trace stays far below this.
constexpr int max_operation_depth = 64;

task_state final_state(outcome result) {
  if (result == outcome::failed) return task_state::failed;
  return result == outcome::cancelled ? task_state::cancelled : task_state::done;
}

void set_once(step_number& when, step_number step) {
  when = std::min(when, step);
}

}  // namespace

void history_writer::before(const state& now, const event& next) {
  const step_number step = now.step + 1;
  const task* actor = now.acting_task();
  changing_ = actor != nullptr ? actor->id : task_id::none;
  const auto mark_task = [&](task_id id, step_number task_life::* when) {
    if (task_life* life = lookup(history_->tasks, id)) set_once(life->*when, step);
  };
  const auto mark_object = [&](object_id id, step_number object_life::* when) {
    if (object_life* life = lookup(history_->objects, id)) set_once(life->*when, step);
  };
  using first_uses = std::map<task_id, step_number>;
  const auto note_user = [&](object_id id, first_uses object_life::* users, task_id user) {
    object_life* life = lookup(history_->objects, id);
    // A mutex says who holds it. Its givers are only those who unlock it for another task.
    const object* used = now.find(id);
    const bool is_plain = used != nullptr && used->kind == object_kind::mutex &&
                          (users == &object_life::takers || used->holder == user);
    if (life != nullptr && !is_plain) (life->*users).try_emplace(user, step);
  };
  const auto served = [&](operation_id waiter) {
    const operation* op = now.find(waiter);
    return op != nullptr ? op->owner : changing_;
  };
  const auto entry = [&](site_id site, trace::text text) {
    return text_entry{step, changing_, site, std::string(text)};
  };
  handle(
      next, [&](const trace::gap& /*e*/) { history_->gaps.push_back(step); },
      [&](const trace::task_resumed& e) { changing_ = e.task; },
      [&](const trace::task_told_to_stop& e) { mark_task(e.task, &task_life::told_to_stop); },
      [&](const trace::task_detached& e) { mark_task(e.task, &task_life::detached); },
      [&](const trace::cancellation_thrown& /*e*/) { mark_task(changing_, &task_life::unwound); },
      [&](const trace::task_ended& e) { end_task(now, e.result); },
      [&](const trace::child_ended& /*e*/) {
        if (actor != nullptr && !actor->frames.empty()) end_frame(actor->frames.back().id, step);
      },
      [&](const trace::borrow_noted& e) { borrowers_[e.lender].push_back(e.task); },
      [&](const trace::operation_ended& e) { end_operation(now, e); },
      [&](const trace::object_stopping& e) { mark_object(e.object, &object_life::stopping); },
      [&](const trace::object_ended& e) { mark_object(e.object, &object_life::ended); },
      [&](const trace::item_sent& e) {
        note_user(e.channel, &object_life::givers, served(e.operation));
      },
      [&](const trace::item_received& e) {
        note_user(e.channel, &object_life::takers, served(e.operation));
      },
      [&](const trace::permit_taken& e) { note_user(e.object, &object_life::takers, e.task); },
      [&](const trace::permit_returned& e) {
        note_user(e.object, &object_life::givers, changing_);
      },
      [&](const trace::event_changed& e) {
        if (e.is_set) note_user(e.object, &object_life::givers, changing_);
      },
      [&](const trace::exception_escaped& e) {
        history_->exceptions.push_back(
            entry(actor != nullptr ? actor->site : site_id{}, e.message));
      },
      [&](const trace::printed& e) { history_->output.push_back(entry(e.site, e.line)); },
      [&](const trace::marked& e) { history_->marks.push_back(entry(e.site, e.note)); },
      [&](const trace::watched& e) {
        history_->watches[std::string(e.name)].push_back(entry(e.site, e.value));
      });
}

void history_writer::after(const state& now, const event& last) {
  const auto note_slot_of = [&](operation_id id) {
    if (const operation* op = now.find(id)) note_slot(now, op->set, op->slot, now.step);
  };
  handle(
      last,
      [&](const trace::task_started& e) {
        begin_life(now, now.tasks.at(e.task), now.step);
        note_level(now, e.scope);
      },
      [&](const trace::task_resumed& /*e*/) { note_state(now, changing_, now.step); },
      [&](const trace::task_yielded& /*e*/) { note_state(now, changing_, now.step); },
      [&](const trace::task_waits& /*e*/) { note_state(now, changing_, now.step); },
      [&](const trace::object_opened& e) { begin_life(now.objects.at(e.object), now.step); },
      [&](const trace::operation_started& e) { note_slot_of(e.operation); },
      [&](const trace::operation_cancelling& e) { note_slot_of(e.operation); },
      [&](const trace::operation_ended& e) {
        note_slot_of(e.operation);
        note_state(now, changing_, now.step);
      },
      [&](const trace::slot_freed& e) { note_slot(now, e.set, e.slot, now.step); },
      [&](const trace::item_sent& e) { note_level(now, e.channel); },
      [&](const trace::buffer_moved& e) { note_level(now, e.pool); });
  note_thread(now, last);
}

void history_writer::catch_up(const state& now) {
  const step_number step = now.step;
  for (auto& [id, life] : history_->tasks) {
    // It ended inside the gap. How is not known, so its last span stands.
    if (now.find(id) == nullptr) set_once(life.ended, step);
  }
  for (auto& [id, life] : history_->objects) {
    if (now.find(id) == nullptr) set_once(life.ended, step);
  }
  for (const auto& [id, each] : now.objects) {
    const bool is_new = history_->find(id) == nullptr;
    begin_life(each, step);
    if (is_new) history_->objects.at(id).began_unseen = true;
    for (std::size_t slot = 0; slot < each.slots.size(); ++slot) note_slot(now, id, slot, step);
  }
  for (const auto& [id, each] : now.tasks) {
    if (each.state == task_state::created) continue;
    const bool is_new = history_->find(id) == nullptr;
    begin_life(now, each, step);
    if (is_new) history_->tasks.at(id).began_unseen = true;
  }
}

void history_writer::end_task(const state& now, outcome result) {
  end_frame(changing_, now.step + 1);
  task_life* life = lookup(history_->tasks, changing_);
  if (life == nullptr) return;
  life->ended = now.step + 1;
  if (result == outcome::failed) life->exception = now.acting_task()->exception;
  life->spans.push_back({life->ended, final_state(result), false, {}, now.acting_task()->site, {}});
}

void history_writer::end_frame(task_id frame, step_number step) {
  const std::vector<task_id>* borrowers = lookup(borrowers_, frame);
  if (borrowers == nullptr) return;
  for (const task_id borrower : *borrowers) {
    task_life* life = lookup(history_->tasks, borrower);
    if (life != nullptr && life->ended == never) set_once(life->outlived_lender, step);
  }
  borrowers_.erase(frame);
}

void history_writer::end_operation(const state& now, const trace::operation_ended& ended) {
  const operation* op = now.find(ended.operation);
  const task* owner = op != nullptr ? now.find(op->owner) : nullptr;
  if (owner == nullptr || owner->waiting_on != ended.operation) return;
  changing_ = owner->id;
  task_life* life = lookup(history_->tasks, owner->id);
  if (life != nullptr && owner->told_to_stop && ended.result == outcome::cancelled) {
    set_once(life->gave_way, now.step + 1);
  }
}

void history_writer::begin_life(const state& now, const task& started, step_number step) {
  const auto [at, is_new] = history_->tasks.try_emplace(started.id);
  task_life& life = at->second;
  if (is_new) {
    life.id = started.id;
    life.name = name_of(*run_, started);
    life.role = started.role;
    life.parent = now.parent_of(started);
    life.scope = started.scope;
    life.scheduler = started.scheduler;
    life.started_at = started.started_at;
    life.started = step;
    if (started.told_to_stop) life.told_to_stop = step;
    ++history_->name_uses[life.name];

    // A parent is always older, which keeps the tree of a hostile trace free of cycles.
    task_life* parent = life.parent != life.id ? lookup(history_->tasks, life.parent) : nullptr;
    life.parent = parent != nullptr ? parent->id : task_id::none;
    if (parent != nullptr) parent->children.push_back(life.id);

    const operation* above = now.find(started.operation);
    for (int depth = 0; above != nullptr && depth < max_operation_depth; ++depth) {
      if (depth == 1) life.branch_of = above->label;
      life.shielded = life.shielded || run_->label(above->label) == trace::labels::shield;
      above = now.find(above->parent);
    }
  }
  note_state(now, started.id, step);
}

void history_writer::begin_life(const object& opened, step_number step) {
  const auto [at, is_new] = history_->objects.try_emplace(opened.id);
  object_life& life = at->second;
  life.slots.resize(std::max(life.slots.size(), opened.slots.size()));
  if (!is_new) return;
  life.id = opened.id;
  life.kind = opened.kind;
  life.name = title_of(*run_, opened);
  life.site = opened.site;
  life.holder = opened.holder;
  life.opened = step;
  life.high_water = opened.high_water;
}

void history_writer::note_state(const state& now, task_id id, step_number step) {
  const task* changed = now.find(id);
  task_life* life = lookup(history_->tasks, id);
  if (changed == nullptr || life == nullptr) return;
  if (!life->spans.empty() && life->spans.back().state == changed->state) return;
  task_span span{step, changed->state, false, {}, changed->site, {}};
  if (changed->state == task_state::ready) span.woken_by = changed->woken_by;
  if (const operation* awaited = now.find(changed->waiting_on)) {
    // An as_result changes nothing of the wait inside it.
    const operation* inner =
        awaited->children.empty() ? nullptr : now.find(awaited->children.front());
    const bool wraps = inner != nullptr && run_->label(awaited->label) == "as_result";
    span.waiting_for = wraps ? inner->label : awaited->label;
    span.shielded = run_->label(span.waiting_for) == trace::labels::shield;
  }
  life->spans.push_back(span);
}

void history_writer::note_slot(const state& now, object_id set, std::uint64_t slot,
                               step_number step) {
  const object* holder = now.find(set);
  object_life* life = lookup(history_->objects, set);
  if (holder == nullptr || life == nullptr ||
      slot >= std::min(holder->slots.size(), life->slots.size()))
    return;
  const auto index = static_cast<std::size_t>(slot);
  const operation* occupant = now.find(holder->slots[index].operation);
  slot_span span{step, slot_state_of(occupant), {}, {}, {}, holder->slots[index].generation};
  if (occupant != nullptr) {
    span.result = occupant->result;
    span.label = occupant->label;
    span.site = occupant->site;
  }
  life->slots[index].push_back(span);
  note_level(now, set);
}

void history_writer::note_level(const state& now, object_id id) {
  const object* changed = now.find(id);
  object_life* life = lookup(history_->objects, id);
  if (changed != nullptr && life != nullptr) {
    life->high_water = std::max(life->high_water, changed->high_water);
  }
}

void history_writer::note_thread(const state& now, const event& last) {
  auto& lives = history_->threads;
  while (lives.size() < now.threads.size()) {
    const bool is_watchdog = now.threads[lives.size()].role == trace::thread_role::watchdog;
    lives.push_back({is_watchdog ? "watchdog" : fmt::format("thread {}", lives.size() + 1), {}});
  }
  thread_life& life = lives[now.acting_thread];
  const thread& acting = now.threads[now.acting_thread];
  const bool is_working = !life.spans.empty() && life.spans.back().end == never;
  if (is_working && acting.running == task_id::none && acting.working == operation_id::none) {
    life.spans.back().end = now.step;
  }
  const auto name_after = [&](object_id id) {
    const object* scheduler = now.find(id);
    if (scheduler != nullptr && !scheduler->name.empty()) {
      life.name = title_of(*run_, *scheduler);
    } else if (life.spans.empty()) {
      life.name = fmt::format("scheduler {}", ++schedulers_);
    }
  };
  handle(
      last, [&](const trace::scheduler_started& e) { name_after(e.scheduler); },
      [&](const trace::state_learned& e) { name_after(e.scheduler); },
      [&](const trace::task_resumed& e) { life.spans.push_back({now.step, never, e.task}); },
      [&](const trace::work_began& e) {
        if (life.spans.empty()) life.name = fmt::format("pool worker {}", ++pool_workers_);
        const operation* offload = now.find(e.operation);
        life.spans.push_back({now.step, never, offload != nullptr ? offload->owner : task_id{}});
      });
}

}  // namespace orrery::replay
