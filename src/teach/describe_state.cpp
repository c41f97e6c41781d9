#include "teach/describe_state.hpp"

#include <algorithm>
#include <set>
#include <vector>

namespace orrery::teach {
namespace {

using replay::object_id;
using replay::operation_id;
using replay::task_id;
using replay::task_state;

trace::number nanoseconds_in(replay::run_time length) {
  return static_cast<trace::number>(std::max<std::int64_t>(length.count(), 0));
}

// Inside a snapshot no event is a step, so what a scheduler's own snapshots never have to say, such
// as which task is running, is said with the event that brought it about.
class describer {
 public:
  describer(const replay::model& known, trace_writer& out)
      : now_(known.now()), is_simulated_(known.is_simulated()), out_(out) {
    for (const replay::thread& each : now_.threads) {
      if (each.scheduler != object_id::none) running_.insert(each.scheduler);
    }
  }

  replay::step_number describe_all() {
    std::vector<replay::thread_index> speakers;
    for (replay::thread_index index = 0; index < now_.threads.size(); ++index) {
      if (now_.threads[index].scheduler != object_id::none) speakers.push_back(index);
    }
    if (speakers.empty() && now_.step != 0) speakers.push_back(now_.acting_thread);
    for (const replay::thread_index index : speakers)
      describe_thread(index, index == speakers.front(), index == speakers.back());
    for (replay::thread_index index = 0; index < now_.threads.size(); ++index) {
      if (now_.threads[index].role == trace::thread_role::plain) continue;
      out_.switch_to(index);
      out_.write(trace::thread_began{now_.threads[index].role});
    }
    return static_cast<replay::step_number>(speakers.size());
  }

 private:
  // What belongs to no running scheduler: objects go in the first snapshot, since tasks of any may
  // be in them, and the rest goes in the last, since a snapshot clears away strays.
  void describe_thread(replay::thread_index index, bool is_first, bool is_last) {
    const replay::thread& thread = now_.threads[index];
    const bool is_idle = thread.scheduler == object_id::none;
    const object_id speaker = is_idle ? object_id{UINT32_MAX} : thread.scheduler;
    const auto is_here = [&](object_id scheduler, bool takes_strays) {
      return running_.contains(scheduler) ? scheduler == speaker : takes_strays;
    };
    clock_ = is_simulated_ && !is_idle ? thread.clock : now_.time;
    out_.switch_to(index);
    out_.write(trace::snapshot_began{speaker, is_simulated_, nanoseconds_in(clock_)});
    if (!is_simulated_) out_.advance_to(nanoseconds_in(now_.time));

    for (const auto& [id, each] : now_.objects) {
      if (is_here(each.scheduler, is_first)) describe(each);
    }
    std::vector<const replay::task*> tasks;
    for (const auto& [id, each] : now_.tasks) {
      if (is_here(each.scheduler, is_last)) tasks.push_back(&each);
    }
    std::ranges::sort(tasks, {}, &replay::task::queue_position);
    for (const replay::task* each : tasks) describe(*each);
    for (const auto& [id, each] : now_.operations) {
      const replay::task* owner = now_.find(each.owner);
      if (is_here(owner != nullptr ? owner->scheduler : object_id::none, is_last)) describe(each);
    }
    for (const auto& [id, each] : now_.objects) {
      if (is_here(each.scheduler, is_last)) describe_slots(each);
    }
    if (const replay::task* running = now_.find(thread.running)) describe_turn(*running);
    if (is_idle) out_.write(trace::scheduler_finished{speaker});
    out_.write(trace::snapshot_ended{speaker});
  }

  void describe(const replay::object& each) {
    out_.write(trace::object_opened{each.id, each.kind, each.name, each.site, each.scheduler,
                                    each.holder, each.capacity, each.level, each.items_sent,
                                    each.closed, each.stopping});
    for (const auto& [buffer, owner] : each.buffers)
      out_.write(trace::buffer_moved{each.id, buffer, owner.place, owner.id});
    if (!replay::is_stream(each.kind)) return;
    out_.write(trace::security_changed{each.id, each.security});
    for (const auto way : {replay::direction::receive, replay::direction::send}) {
      const replay::stream_side& side = each.side(way);
      out_.write(trace::direction_ended{each.id, way, side.state});
      out_.write(trace::lease_changed{each.id, way, side.holder, trace::lease_change::granted});
      for (const operation_id waiter : side.queue)
        out_.write(trace::lease_changed{each.id, way, waiter, trace::lease_change::queued});
    }
  }

  void describe(const replay::task& each) {
    if (each.state == task_state::created) {
      out_.write(trace::task_arrived{each.id, each.function, each.name});
      if (each.scheduler != object_id::none)
        out_.write(trace::task_sent{each.id, each.scheduler, {}});
      return;
    }
    out_.write(trace::snapshot_task{each.id, each.function, each.name, each.state, each.role,
                                    each.scope, each.operation, each.started_at, each.site,
                                    each.waiting_on, each.told_to_stop});
    for (const replay::frame& inner : each.frames) {
      out_.write(
          trace::snapshot_frame{each.id, inner.id, inner.function, inner.name, inner.awaited_at});
    }
    if (each.detached) out_.write(trace::task_detached{each.id});
    if (each.lender != task_id::none) out_.write(trace::borrow_noted{each.id, each.lender});
  }

  void describe_turn(const replay::task& running) {
    out_.write(trace::task_resumed{running.id});
    if (running.unwinding) out_.write(trace::cancellation_thrown{});
    if (!running.exception.empty()) out_.write(trace::exception_escaped{running.exception});
  }

  void describe(const replay::operation& each) {
    out_.write(trace::snapshot_operation{each.id, each.label, each.site, each.owner, each.parent,
                                         each.object, each.task, each.result, each.cancelling});
    if (each.is_queued()) out_.write(trace::operation_armed{each.id, each.armed, each.descriptor});
    if (each.deadline) {
      out_.write(trace::operation_armed{each.id, trace::source::deadline,
                                        nanoseconds_in(*each.deadline - clock_)});
    }
    if (const auto& gate = each.gate)
      out_.write(trace::gate_wired{each.id, gate->members, gate->required, gate->successes_only});
    if (each.shield_held) out_.write(trace::shield_held{each.id});
  }

  void describe_slots(const replay::object& set) {
    for (std::size_t index = 0; index < set.slots.size(); ++index) {
      const replay::slot& each = set.slots[index];
      out_.write(
          trace::snapshot_slot{set.id, index, each.generation, each.operation, each.reported});
      const replay::operation* held = now_.find(each.operation);
      if (held != nullptr && !held->error.empty())
        out_.write(trace::operation_ended{held->id, held->result, held->error});
    }
  }

  const replay::state& now_;
  bool is_simulated_;
  trace_writer& out_;
  std::set<object_id> running_;  // schedulers
  replay::run_time clock_{};     // of the thread being described
};

}  // namespace

replay::step_number describe_state(const replay::model& known, trace_writer& out) {
  return describer(known, out).describe_all();
}

}  // namespace orrery::teach
