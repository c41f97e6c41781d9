// never_started, discarded_result and lost_error: a task, a value or an exception is destroyed
// unused.
//
// The trace records every such drop, and most are no mistake: the program asked for it, or is on
// its way out after a failure or a stop. An exception shows in the trace only after it has
// destroyed a frame's locals, so a suspect is held until the task is seen to go on in the ordinary
// way.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <unordered_set>

#include "replay/check.hpp"

namespace orrery::replay {
namespace {

class drop_check final : public check {
 public:
  using check::check;

  void see(const state& before, const event& next, finding_list& found) override {
    thread_notes& notes = of_acting_thread(before, threads_);
    // A drop by a slot's holder is followed at once by the freeing of the slot, which says how.
    if (!is_one_of<trace::slot_freed>(next)) settle_error(notes, found);
    if (!is_one_of<trace::task_dropped>(next)) notes.excuses_next_task = false;
    if (is_one_of<trace::child_awaited, trace::child_ended, trace::operation_started,
                  trace::task_waits, trace::task_yielded, trace::task_ended, trace::printed>(
            next)) {
      for (finding& each : std::exchange(notes.suspects, {})) found.add(std::move(each));
    }
    const bool dropped_value = std::exchange(notes.dropped_value, false);
    handle(
        next, [&](const trace::exception_escaped& /*e*/) { notes.suspects.clear(); },
        [&](const trace::spawn_refused& e) { put_to_use_.insert(e.task); },
        [&](const trace::borrow_refused& e) { put_to_use_.insert(e.task); },
        [&](const trace::task_started& e) { put_to_use_.erase(e.task); },
        [&](const trace::task_ended& /*e*/) { cut_short_.erase(actor_of(before)); },
        [&](const trace::task_dropped& e) { drop_task(before, e.task, notes, found); },
        [&](const trace::operation_started& e) { start(before, e, notes); },
        [&](const trace::item_received& e) { take_item(before, e, notes); },
        [&](const trace::bytes_moved& e) { take_bytes(before, e); },
        [&](const trace::gate_wired& e) { wire(before, e); },
        [&](const trace::operation_ended& e) { end_operation(before, e, found); },
        [&](const trace::value_dropped& e) { drop_value(before, e, notes, found); },
        [&](const trace::error_dropped& e) { drop_error(before, e, notes); },
        [&](const trace::slot_freed& e) { free_slot(before, e, dropped_value, notes, found); });
  }

  void conclude(const state& /*end*/, finding_list& found) const override {
    for (thread_notes notes : threads_) settle_error(notes, found);
  }

 private:
  // What an operation's value is worth. A guard, a permit or a count of bytes sent is not missed.
  enum class worth : std::uint8_t { nothing, result, message };

  struct operation_notes {
    worth value = worth::nothing;
    bool has_branches = false;
    bool may_fail = false;  // a gate counts its successes, and so expects failures
  };

  struct thread_notes {
    std::vector<finding> suspects;
    std::optional<finding> error;
    bool error_is_of_a_task = false;
    bool dropped_value = false;
    bool excuses_next_task = false;  // what is dropped with an excused task is its argument
    operation_id last_started{};
  };

  static bool is_leaving(const state& now) {
    const task* actor = now.acting_task();
    return actor != nullptr && (actor->told_to_stop || !actor->exception.empty());
  }

  static void suspect(const state& now, finding drop, thread_notes& notes, finding_list& found) {
    if (now.acting_task() == nullptr) {
      found.add(std::move(drop));
    } else if (!is_leaving(now)) {
      notes.suspects.push_back(std::move(drop));
    }
  }

  static void settle_error(thread_notes& notes, finding_list& found) {
    if (notes.error) found.add(std::move(*notes.error));
    notes.error.reset();
  }

  // Tasks

  void drop_task(const state& now, task_id id, thread_notes& notes, finding_list& found) {
    const task* dropped = now.find(id);
    if (dropped == nullptr) return;
    const step_number* cut_short = lookup(cut_short_, actor_of(now));
    if (put_to_use_.erase(id) != 0 || dropped->scheduler != object_id::none ||
        (cut_short != nullptr && dropped->since < *cut_short)) {
      notes.excuses_next_task = true;
    }
    if (notes.excuses_next_task) return;
    finding drop{finding_kind::never_started, now.step + 1, actor_of(now), dropped->function,
                 fmt::format("{} destroys {}{} without having awaited or spawned it, so none of "
                             "its body ran.",
                             who(now, actor_of(now)), who(now, id), at(dropped->function))};
    // One that is dropped as soon as it is made was forgotten, in clean-up as anywhere else.
    if (dropped->since == now.step && now.acting_task() != nullptr) {
      notes.suspects.push_back(std::move(drop));
    } else {
      suspect(now, std::move(drop), notes, found);
    }
  }

  // Operations

  void start(const state& now, const trace::operation_started& e, thread_notes& notes) {
    notes.last_started = e.operation;
    if (run_.label(e.label) == trace::labels::task) put_to_use_.insert(e.task);
    if (e.parent == operation_id::none) {
      cut_short_.erase(actor_of(now));
    } else {
      operations_[e.parent].has_branches = true;
    }
  }

  void take_item(const state& now, const trace::item_received& e, const thread_notes& notes) {
    const operation* op =
        now.find(e.operation != operation_id::none ? e.operation : notes.last_started);
    const bool is_receive = op != nullptr && op->object == e.channel &&
                            run_.label(op->label) != trace::labels::send &&
                            (op->id == e.operation || op->armed == trace::source::none);
    if (is_receive && op->result == outcome::pending) operations_[op->id].value = worth::message;
  }

  void take_bytes(const state& now, const trace::bytes_moved& e) {
    const operation* op = now.find(e.operation);
    if (op != nullptr && e.way == direction::receive && e.count > 0)
      operations_[op->id].value = worth::result;
  }

  void wire(const state& now, const trace::gate_wired& e) {
    const operation* gate = now.find(e.operation);
    const object* set = gate != nullptr ? now.find(gate->set) : nullptr;
    if (set == nullptr || !e.successes_only) return;
    operations_[gate->id].may_fail = true;
    for (std::size_t index = 0; index < set->slots.size(); ++index) {
      if ((e.members >> index & 1U) != 0) operations_[set->slots[index].operation].may_fail = true;
    }
  }

  void end_operation(const state& now, const trace::operation_ended& e, finding_list& found) {
    const operation* op = now.find(e.operation);
    if (op == nullptr) return;
    const std::string_view label = run_.label(op->label);
    operation_notes notes;
    if (const operation_notes* known = lookup(operations_, op->id)) notes = *known;
    operations_.erase(op->id);
    if (!notes.has_branches && op->object == object_id::none && label != trace::labels::timer)
      notes.value = worth::result;

    if (e.result == outcome::succeeded && label == trace::labels::future)
      observed_.insert(op->task);
    // Cancelled before its first step, it never got as far as the tasks inside it.
    if (e.result == outcome::cancelled && !notes.has_branches && op->since == now.step)
      cut_short_[op->owner] = now.step;
    if (e.result != outcome::succeeded && label == trace::labels::when_all &&
        notes.value == worth::message) {
      found.add({finding_kind::discarded_result, now.step + 1, op->owner, op->site,
                 fmt::format("The when_all of {}{} has taken an item from a channel, and drops it "
                             "because another branch did not succeed.",
                             who(now, op->owner), at(op->site))});
    }
    if (e.result == outcome::succeeded && now.find(op->parent) != nullptr) {
      worth& above = operations_[op->parent].value;
      above = std::max(above, notes.value);
    }
    if (op->set != object_id::none) operations_[op->id] = notes;
  }

  // Values and errors

  [[nodiscard]] site_id start_of(task_id id) const {
    const task_life* life = run_.history().find(id);
    return life != nullptr ? life->started_at : site_id::none;
  }

  void drop_value(const state& now, const trace::value_dropped& e, thread_notes& notes,
                  finding_list& found) {
    notes.dropped_value = e.label != label_id::none;
    const task_life* maker = run_.history().find(e.task);
    if (notes.dropped_value || maker == nullptr || maker->role != task_role::child) return;
    // The value lay in a future. Whoever waited for the task, or stopped it, did not forget it.
    if (observed_.erase(e.task) != 0 || maker->detached != never || maker->told_to_stop != never)
      return;
    suspect(
        now,
        {finding_kind::discarded_result, now.step + 1, actor_of(now), maker->started_at,
         fmt::format("{}{} has made a value, but its future is destroyed without being awaited.",
                     who(now, e.task), at(maker->started_at))},
        notes, found);
  }

  void drop_error(const state& now, const trace::error_dropped& e, thread_notes& notes) {
    const task_life* thrower = run_.history().find(e.task);
    if (observed_.erase(e.task) != 0 && thrower != nullptr && thrower->detached == never) return;
    notes.error_is_of_a_task = e.task != task_id::none;
    notes.error =
        finding{finding_kind::lost_error, now.step + 1,
                notes.error_is_of_a_task ? e.task : actor_of(now), start_of(e.task),
                fmt::format("{}{} fails with \"{}\", and no handler ever sees that exception.",
                            notes.error_is_of_a_task ? who(now, e.task) : "An operation",
                            at(start_of(e.task)), first_line_of(e.message))};
  }

  void free_slot(const state& now, const trace::slot_freed& e, bool dropped_value,
                 thread_notes& notes, finding_list& found) {
    const bool is_of_a_task = notes.error && notes.error_is_of_a_task;
    const bool dropped_error = std::exchange(notes.error, std::nullopt).has_value();
    const operation* op = occupant_of(now, e.set, e.slot);
    if (op == nullptr) return;
    const operation_notes held = operations_[op->id];
    operations_.erase(op->id);
    if (e.how != trace::slot_release::abandoned || op->parent != operation_id::none) return;
    const bool is_missed =
        dropped_error ? !held.may_fail : dropped_value && held.value != worth::nothing;
    if (!is_missed) return;

    const std::string what =
        op->task != task_id::none
            ? fmt::format("The wait for {}{}", who(now, op->task), at(op->site))
            : fmt::format("The {}{}", short_name_of(run_, now, *op), at(op->site));
    finding drop{finding_kind::discarded_result, now.step + 1, op->owner, op->site, {}};
    if (dropped_error) {
      drop.kind = finding_kind::lost_error;
      drop.message = fmt::format("{} has failed with \"{}\", and is destroyed uncollected.", what,
                                 first_line_of(op->error));
    } else {
      drop.message =
          fmt::format("{} has {}, and is destroyed with it, uncollected.", what,
                      held.value == worth::message ? "taken an item from its channel" : "a value");
    }
    // Nobody else can get that item now, nor hear of that task's failure, whatever the reason.
    if (is_of_a_task || (dropped_value && held.value == worth::message)) {
      found.add(std::move(drop));
    } else {
      suspect(now, std::move(drop), notes, found);
    }
  }

  std::vector<thread_notes> threads_;
  std::unordered_map<operation_id, operation_notes> operations_;
  std::unordered_set<task_id> put_to_use_;  // unstarted, but not for want of trying
  std::unordered_set<task_id> observed_;    // somebody has waited for its outcome
  std::unordered_map<task_id, step_number> cut_short_;
};

}  // namespace

std::unique_ptr<check> check_drops(const recording& run) {
  return std::make_unique<drop_check>(run);
}

}  // namespace orrery::replay
