// What the events about scopes, sets, channels, locks, pools and streams do to a model.
#pragma once

#include "orrery/trace/file_format.hpp"
#include "replay/transition_tasks.hpp"

namespace orrery::replay {

class object_transition : public task_transition {
 public:
  using task_transition::task_transition;
  using task_transition::operator();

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
      nested() -= pool->buffers.erase(e.buffer);
    } else if (pool->buffers.insert_or_assign(e.buffer, buffer_owner{e.to, e.owner}).second) {
      ++nested();
    }
    pool->level = pool->capacity - std::min<std::uint64_t>(pool->capacity, pool->buffers.size());
    pool->high_water = std::max<std::uint64_t>(pool->high_water, pool->buffers.size());
  }

  // Streams

  void operator()(const trace::bytes_moved& e) {
    constexpr std::size_t most_turns = 16;
    operation* mover = lookup(now_.operations, e.operation);
    object* stream = mover != nullptr ? lookup(now_.objects, mover->object) : nullptr;
    if (stream == nullptr || stream->security != security::handshaking) return;
    mover->armed = trace::source::none;  // it is in the middle of a step
    auto& turns = stream->turns;
    if (!turns.empty() && turns.back().way == e.way) {
      turns.back().bytes += e.count;
    } else if (turns.size() < most_turns) {
      turns.push_back({e.way, e.count});
    }
  }
  void operator()(const trace::lease_changed& e) {
    object* stream = lookup(now_.objects, e.object);
    if (stream == nullptr) return;
    stream_side& side = stream->side(e.way);
    nested() -= side.queue.erase(e.operation);
    if (side.holder == e.operation) side.holder = {};
    if (e.change == trace::lease_change::granted) side.holder = e.operation;
    if (e.change == trace::lease_change::queued) {
      side.queue.insert(e.operation);
      ++nested();
    }
  }
  void operator()(const trace::security_changed& e) {
    if (object* stream = lookup(now_.objects, e.object)) stream->security = e.to;
  }
  void operator()(const trace::direction_ended& e) {
    if (object* stream = lookup(now_.objects, e.object)) stream->side(e.way).state = e.how;
  }
};

}  // namespace orrery::replay
