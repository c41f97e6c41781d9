// The form of `orrery state` for programs. docs/commands.md lists the fields.
#include "cli/json.hpp"
#include "cli/overview.hpp"
#include "replay/names.hpp"

namespace orrery::cli {
namespace {

using replay::object_kind;

template <class Id>
json id_or_null(Id id) {
  return id == Id::none ? json() : json(static_cast<std::uint64_t>(id));
}

json describe_task(replay::task_id id, const task_row& task) {
  auto frames = json::array();
  for (const auto& frame : task.frames) {
    frames.push_back({{"name", frame.name}, {"awaited_at", text_or_null(frame.awaited_at)}});
  }
  return {{"id", id_or_null(id)},
          {"name", task.name},
          {"state", to_string(task.state)},
          {"waiting_for", text_or_null(task.waiting_for)},
          {"site", text_or_null(task.site)},
          {"frames", std::move(frames)},
          {"told_to_stop", task.told_to_stop},
          {"parent", id_or_null(task.parent)},
          {"scope", id_or_null(task.scope)},
          {"exception", text_or_null(task.exception)}};
}

json describe_operation(const overview& step, const replay::operation& operation) {
  return {{"kind", step.run.label(operation.label)},
          {"description", replay::description_of(step.run, step.now, operation)},
          {"outcome", to_string(operation.result)},
          {"task", id_or_null(operation.owner)},
          {"site", text_or_null(replay::place_of(step.run, operation.site))}};
}

json describe_slots(const overview& step, const replay::object& set) {
  auto slots = json::array();
  for (const auto& slot : step.slots_of(set)) {
    slots.push_back(
        {{"slot", slots.size()},
         {"state", to_string(slot.state)},
         {"generation", slot.generation},
         {"operation",
          slot.occupant != nullptr ? describe_operation(step, *slot.occupant) : json()}});
  }
  return slots;
}

json describe_buffers(const replay::object& pool) {
  auto buffers = json::array();
  for (const auto& [number, owner] : pool.buffers) {
    buffers.push_back({{"buffer", number}, {"place", to_string(owner.place)}, {"owner", owner.id}});
  }
  return buffers;
}

void add_object(json& document, const overview& step, const replay::object& object) {
  const auto add_to = [&](const char* list, const json& particulars) {
    json entry = {{"id", id_or_null(object.id)},
                  {"kind", to_string(object.kind)},
                  {"name", object.name.empty() ? replay::title_of(step.run, object) : object.name},
                  {"site", text_or_null(replay::place_of(step.run, object.site))}};
    entry.update(particulars);
    auto& waiters = entry["waiters"] = json::array();
    for (const auto* waiter : step.waiters.of(object.id)) {
      waiters.push_back(describe_operation(step, *waiter));
    }
    document[list].push_back(std::move(entry));
  };

  const auto holder = id_or_null(object.holder);
  switch (object.kind) {
    case object_kind::scheduler: break;
    case object_kind::scope:
    case object_kind::async_scope:
      add_to("scopes", {{"holder", holder},
                        {"tasks", object.level},
                        {"stopping", object.stopping},
                        {"closed", object.closed}});
      break;
    case object_kind::set:
      add_to("sets", {{"holder", holder},
                      {"capacity", object.capacity},
                      {"slots", describe_slots(step, object)}});
      break;
    case object_kind::channel:
    case object_kind::shared_channel:
      add_to("channels",
             {{"capacity", object.capacity}, {"items", object.level}, {"closed", object.closed}});
      break;
    case object_kind::mutex:
    case object_kind::semaphore:
      add_to("locks", {{"holder", holder}, {"permits", object.level}});
      break;
    case object_kind::event: add_to("locks", {{"is_set", object.level != 0}}); break;
    case object_kind::buffer_pool:
      add_to("pools", {{"capacity", object.capacity},
                       {"free", object.level},
                       {"buffers", describe_buffers(object)}});
      break;
    default:
      add_to("io", {{"closed", object.closed}, {"condition", replay::condition_of_io(object)}});
      break;
  }
}

}  // namespace

void print_as_json(const overview& step) {
  json document = {{"step", step.now.step},
                   {"last_step", step.run.last_step()},
                   {"time_ns", step.now.time.count()},
                   {"sentence", step.at.sentence()},
                   {"in_doubt", step.now.in_doubt()},
                   {"caveat", text_or_null(step.run.caveat())}};
  for (const auto* list : {"tasks", "ready", "scopes", "sets", "channels", "locks", "pools", "io",
                           "watches", "stuck"}) {
    document[list] = json::array();
  }
  for (const auto& [id, task] : step.tasks) document["tasks"].push_back(describe_task(id, task));
  for (const auto* task : step.now.ready_queue()) document["ready"].push_back(id_or_null(task->id));
  for (const auto& [id, object] : step.now.objects) add_object(document, step, object);
  for (const auto& [name, value] : step.watches) {
    document["watches"].push_back({{"name", name}, {"value", value}});
  }
  for (const auto& each : step.run.info().stuck) {
    document["stuck"].push_back({{"scheduler", each.scheduler},
                                 {"function", text_or_null(each.function)},
                                 {"site", text_or_null(each.place)},
                                 {"at_least_ns", each.length.count()}});
  }
  print_json(document);
}

}  // namespace orrery::cli
