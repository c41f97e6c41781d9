// What each kind of object shows of itself.
#include <fmt/format.h>

#include <algorithm>

#include "panels/tile.hpp"
#include "replay/names.hpp"
#include "replay/outline.hpp"

namespace orrery::visualizer {
namespace {

using replay::object_kind;
using replay::operation;
using replay::outcome;
using replay::with_commas;

constexpr std::size_t most_in_queue = 8;
constexpr std::size_t most_slots = 64;
constexpr std::uint64_t most_places = 12;

void add_fullness(tile& picture, const replay::object& object, std::string_view of_what) {
  picture.status.push_back(
      {fmt::format("{} of {} {}", with_commas(object.level), with_commas(object.capacity), of_what),
       object.level >= object.capacity ? tone::ready : tone::neutral});
  picture.status.push_back({"high water " + with_commas(object.high_water)});
}

wire wire_of_gate(const session& shown, const replay::object& set, const operation& gate,
                  const replay::gate& rule) {
  wire wired{gate.slot, {}, {}, tone::accent};
  std::size_t members = 0;
  for (std::size_t slot = 0; slot < most_slots; ++slot) {
    if (((rule.members >> slot) & 1U) == 0) continue;
    ++members;
    // Once the gate has ended, a member's slot may be free, or hold something younger.
    const operation* member =
        slot < set.slots.size() ? shown.now().find(set.slots[slot].operation) : nullptr;
    if (member != nullptr && member->id < gate.id) wired.to.push_back(slot);
  }
  const replay::gate_progress progress = replay::progress_of(shown.now(), gate);
  std::string verdict = fmt::format("{} so far", progress.met);
  if (gate.result == outcome::succeeded) {
    verdict = "met";
    wired.shade = tone::running;
  } else if (gate.result == outcome::cancelled) {
    verdict = "cancelled";
    wired.shade = tone::stop;
  } else if (gate.result == outcome::failed || progress.impossible) {
    verdict = "can no longer succeed";
    wired.shade = tone::failure;
  }
  wired.label = fmt::format("{} of {} must {}: {}", rule.required, members,
                            rule.successes_only ? "succeed" : "end", verdict);
  return wired;
}

void fill_set(tile& picture, const session& shown, const replay::object& set) {
  constexpr std::size_t spare_slots = 4;
  add_fullness(picture, set, "slots");
  picture.wide = true;
  picture.cell_size = {116, 54};
  std::size_t used = std::min(set.slots.size(), most_slots);
  while (used > 0 && set.slots[used - 1].generation == 0 &&
         set.slots[used - 1].operation == replay::operation_id::none) {
    --used;
  }
  const std::size_t capacity = std::clamp<std::uint64_t>(set.capacity, used, most_slots);
  const std::size_t drawn = capacity > used + spare_slots ? used : capacity;
  for (std::size_t index = 0; index < drawn; ++index) {
    cell& box = picture.cells.emplace_back();
    box.name = "free";
    box.corner = fmt::format("slot {}", index);
    if (index >= used) continue;
    box.corner += fmt::format(" · gen {}", set.slots[index].generation);
    const operation* occupant = shown.now().find(set.slots[index].operation);
    if (occupant == nullptr) continue;
    const replay::slot_state state = replay::slot_state_of(occupant);
    box.vacant = false;
    box.name = replay::short_name_of(shown.run(), shown.now(), *occupant);
    box.state = to_string(state);
    if (occupant->is_in_kernel()) box.name += " in the kernel";
    // A gate's outcome is on its wire.
    if (occupant->result != outcome::pending && !occupant->gate) {
      box.name += fmt::format(
          ": {}", occupant->result == outcome::succeeded ? "done" : to_string(occupant->result));
    }
    box.shade = tone_of(state, occupant->result);
    box.detail = fmt::format(
        "{}: {}. {}", replay::description_of(shown.run(), shown.now(), *occupant),
        words_for(state, occupant->result), replay::place_of(shown.run(), occupant->site));
    const operation* parent = shown.now().find(occupant->parent);
    if (occupant->gate) {
      picture.wires.push_back(wire_of_gate(shown, set, *occupant, *occupant->gate));
      picture.wires.back().from = index;
    } else if (parent != nullptr && parent->set == set.id && parent->slot < used) {
      picture.wires.push_back(
          {index, {parent->slot}, fmt::format("works for slot {}", parent->slot), tone::shield});
    }
  }
  for (wire& each : picture.wires) {
    each.to.erase(std::lower_bound(each.to.begin(), each.to.end(), used), each.to.end());
  }
  if (drawn < capacity) {
    cell& rest = picture.cells.emplace_back();
    rest.name = "free";
    rest.corner = fmt::format("slots {} to {}", drawn, capacity - 1);
  }
  picture.spare_cells = picture.cells.size() - used;
}

void fill_channel(tile& picture, const session& shown, const replay::object& channel) {
  constexpr std::uint64_t most_items = 6;
  if (channel.closed) picture.status.push_back({"closed", tone::stop});
  if (channel.capacity == 0) {
    picture.status.push_back({"rendezvous"});
  } else {
    add_fullness(picture, channel, "items");
  }
  const std::uint64_t oldest = channel.items_sent - channel.level + 1;
  const std::uint64_t places = std::min(channel.capacity, most_items);
  picture.cell_size = {channel.items_sent < 100 && channel.capacity <= most_items ? 58.F : 92.F,
                       26};
  for (std::uint64_t place = 0; place < places; ++place) {
    cell& box = picture.cells.emplace_back();
    box.vacant = place >= channel.level;
    const bool stands_for_rest = place + 1 == places && channel.capacity > places;
    if (box.vacant) {
      if (stands_for_rest) box.name = "…";
      continue;
    }
    box.shade = tone::running;
    box.name = stands_for_rest && channel.level > places
                   ? with_commas(channel.level - place) + " more"
                   : "item " + with_commas(oldest + place);
  }
  picture.spare_cells = picture.cells.size() - std::min(channel.level, places);
  picture.queues = {queue_of(shown, channel.id, "waiting to send", trace::labels::send),
                    queue_of(shown, channel.id, "waiting to receive", trace::labels::receive)};
}

void show_owner(cell& box, const session& shown, const replay::buffer_owner& owner) {
  box.vacant = false;
  box.shade = tone::running;
  if (owner.place == replay::buffer_place::channel) {
    box.name = shown.title_of(object_id{owner.id});
    box.shade = tone::ready;
  } else if (owner.place == replay::buffer_place::task) {
    box.task = task_id{owner.id};
    box.name = box.task == task_id::none ? "plain code" : shown.title_of(box.task);
  } else {
    const operation* holder = shown.now().find(replay::operation_id{owner.id});
    box.shade = tone::waiting;
    box.name = "an operation";
    if (holder == nullptr) return;
    box.task = holder->owner;
    box.name = fmt::format("{} of {}", replay::short_name_of(shown.run(), shown.now(), *holder),
                           number_of(holder->owner));
    if (owner.place != replay::buffer_place::kernel) return;
    box.detail = fmt::format("The kernel has it, for the {}. Nobody else may touch it.", box.name);
    box.name = "the kernel";
    box.shade = tone::accent;
  }
}

void fill_pool(tile& picture, const session& shown, const replay::object& pool) {
  picture.status.push_back(
      {fmt::format("{} of {} buffers free", with_commas(pool.level), with_commas(pool.capacity)),
       pool.level == 0 ? tone::ready : tone::neutral});
  picture.wide = true;
  picture.cell_size = {116, 40};
  const auto add = [&](std::uint64_t buffer) {
    cell& box = picture.cells.emplace_back();
    box.corner = fmt::format("buffer {}", buffer);
    box.name = "in the pool";
    const auto owner = pool.buffers.find(buffer);
    if (owner != pool.buffers.end()) show_owner(box, shown, owner->second);
  };
  if (pool.capacity <= most_places) {
    for (std::uint64_t buffer = 0; buffer < pool.capacity; ++buffer) add(buffer);
  } else {
    for (const auto& [buffer, owner] : pool.buffers) {
      if (picture.cells.size() + 1 == most_places) break;
      add(buffer);
    }
    const std::size_t hidden = pool.buffers.size() - picture.cells.size();
    cell& rest = picture.cells.emplace_back();
    rest.corner = hidden == 0 ? "the rest" : with_commas(hidden) + " more are out";
    rest.name = with_commas(pool.level) + " free";
  }
  queue waiting = queue_of(shown, pool.id, "waiting");
  if (waiting.length > 0) picture.queues.push_back(std::move(waiting));
}

void fill_lock(tile& picture, const session& shown, const replay::object& lock) {
  if (lock.kind == object_kind::event) {
    picture.status.push_back(lock.level > 0 ? badge{"set", tone::running} : badge{"not set"});
  } else if (lock.kind == object_kind::semaphore) {
    picture.status.push_back({replay::count_of(lock.level, "permit") + " free",
                              lock.level == 0 ? tone::ready : tone::neutral});
  } else {
    const bool held = lock.holder != task_id::none;
    picture.status.push_back(held ? badge{"locked", tone::ready} : badge{"free"});
    queue& holder = picture.queues.emplace_back(queue{"held by", {}, held ? 1U : 0U});
    if (held) holder.first.push_back({shown.title_of(lock.holder), tone::running, {}, lock.holder});
  }
  picture.queues.push_back(queue_of(shown, lock.id, "waiting"));
}

}  // namespace

void add_waiter(queue& waiting, const session& shown, const operation& waiter, tone shade) {
  if (++waiting.length > most_in_queue) return;
  const bool of_task = waiter.owner != task_id::none;
  waiting.first.push_back(
      {of_task ? shown.title_of(waiter.owner) : "a thread", shade, {}, waiter.owner});
}

queue queue_of(const session& shown, object_id object, std::string label, std::string_view only) {
  queue waiting{std::move(label), {}, 0};
  for (const operation* waiter : shown.census().waiters.of(object)) {
    if (!only.empty() && shown.run().label(waiter->label) != only) continue;
    add_waiter(waiting, shown, *waiter, tone::waiting);
  }
  return waiting;
}

bool has_tile(const replay::object& object) {
  return object.kind != object_kind::scheduler && object.kind != object_kind::scope &&
         object.kind != object_kind::async_scope;
}

tile tile_of(const session& shown, const replay::object& object) {
  tile picture;
  picture.object = object.id;
  picture.title = replay::title_of(shown.run(), object);
  switch (object.kind) {
    case object_kind::set: fill_set(picture, shown, object); break;
    case object_kind::channel:
    case object_kind::shared_channel: fill_channel(picture, shown, object); break;
    case object_kind::buffer_pool: fill_pool(picture, shown, object); break;
    case object_kind::mutex:
    case object_kind::semaphore:
    case object_kind::event: fill_lock(picture, shown, object); break;
    default: fill_io(picture, shown, object); break;
  }
  return picture;
}

tile tile_of_threads(const session& shown) {
  tile picture;
  picture.title = "threads";
  picture.wide = true;
  picture.cell_size = {136, 40};
  const auto& threads = shown.now().threads;
  for (replay::thread_index index = 0; index < threads.size(); ++index) {
    const replay::thread& thread = threads[index];
    cell& box = picture.cells.emplace_back();
    box.corner = thread_name(shown, index);
    const operation* work = shown.now().find(thread.working);
    box.task = work != nullptr ? work->owner : thread.running;
    box.vacant = box.task == task_id::none;
    box.shade = box.vacant ? tone::neutral : tone::running;
    const bool is_plain =
        thread.role == trace::thread_role::plain && thread.scheduler == object_id::none;
    box.name = is_plain ? "plain code" : "idle";
    if (!box.vacant) box.name = (work != nullptr ? "for " : "") + shown.title_of(box.task);
  }
  return picture;
}

}  // namespace orrery::visualizer
