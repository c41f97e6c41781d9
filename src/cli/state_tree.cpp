// The form of `orrery state` for people: each task under its scope, and each scope under its task.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <variant>

#include "cli/overview.hpp"
#include "cli/terminal.hpp"
#include "replay/names.hpp"

namespace orrery::cli {
namespace {

using replay::count_of;
using replay::object_id;
using replay::object_kind;
using replay::task_id;

using node = std::variant<task_id, object_id>;
constexpr node top = task_id::none;

void print_line(std::size_t depth, std::string_view text) {
  // Indentation stops growing, or a chain of n tasks would print n squared spaces.
  constexpr std::size_t max_depth = 32;
  fmt::print("{:{}}{}\n", "", 2 * std::min(depth, max_depth), text);
}

std::string in_brackets(const std::string& place) {
  return place.empty() ? "" : " " + paint("(" + place + ")", ink::faint);
}

void print_node(const overview& step, task_id id, std::size_t depth) {
  const auto& task = step.tasks.at(id);
  auto line = fmt::format(
      "{}: {}", paint(fmt::format("{} #{}", task.name, static_cast<std::uint64_t>(id)), ink::bold),
      to_string(task.state));
  if (!task.waiting_for.empty()) line += " for " + task.waiting_for;
  if (!task.exception.empty())
    line += " with " + paint(replay::printable(task.exception), ink::red);
  if (task.told_to_stop && step.now.find(id) != nullptr) {
    line += ", " + paint("told to stop", ink::yellow);
  }
  print_line(depth, line + in_brackets(task.site));
  for (const auto& frame : task.frames) {
    const auto call = frame.awaited_at.empty() ? "" : "awaited at " + frame.awaited_at;
    print_line(depth + 1, "inside " + frame.name + in_brackets(call));
  }
}

std::string condition_of(const overview& step, const replay::object& object) {
  switch (object.kind) {
    case object_kind::scheduler:
    case object_kind::scope:
    case object_kind::async_scope: return count_of(object.level, "spawned task");
    case object_kind::set:
      return fmt::format("{} of {} in use", object.level, count_of(object.capacity, "slot"));
    case object_kind::channel:
    case object_kind::shared_channel:
      return fmt::format("{}, capacity {}", count_of(object.level, "item"), object.capacity);
    case object_kind::mutex:
      if (object.holder == task_id::none) return object.level != 0 ? "free" : "held";
      return "held by " + replay::title_of(step.run, step.now, object.holder);
    case object_kind::semaphore: return count_of(object.level, "permit") + " free";
    case object_kind::event: return object.level != 0 ? "set" : "not set";
    case object_kind::buffer_pool:
      return fmt::format("{} of {} free", object.level, count_of(object.capacity, "buffer"));
    default: return replay::condition_of_io(object);
  }
}

void print_slots(const overview& step, const replay::object& set, std::size_t depth) {
  const auto slots = step.slots_of(set);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    auto line = fmt::format("slot {}: {}", i, to_string(slots[i].state));
    if (const auto* occupant = slots[i].occupant) {
      line += ", " + replay::description_of(step.run, step.now, *occupant);
      if (occupant->result != replay::outcome::pending) {
        line += fmt::format(", {}", to_string(occupant->result));
      }
      line += in_brackets(replay::place_of(step.run, occupant->site));
    }
    print_line(depth, line);
  }
}

bool is_scope(const replay::object& object) {
  return object.kind == object_kind::scope || object.kind == object_kind::async_scope;
}

bool stands_under_its_holder(const replay::object& object) {
  return is_scope(object) || object.kind == object_kind::set;
}

void print_node(const overview& step, object_id id, std::size_t depth) {
  const auto& object = step.now.objects.at(id);
  print_line(depth, fmt::format("{}: {}{}{}", replay::title_of(step.run, object),
                                condition_of(step, object), object.closed ? ", closed" : "",
                                object.stopping ? ", " + paint("stopping", ink::yellow) : ""));
  if (object.kind == object_kind::set) print_slots(step, object, depth + 1);
  if (stands_under_its_holder(object)) return;
  for (const auto* waiter : step.waiters.of(id)) {
    print_line(depth + 1,
               fmt::format("{} waits: {}", replay::title_of(step.run, step.now, waiter->owner),
                           replay::short_name_of(step.run, step.now, *waiter)));
  }
}

std::map<node, std::vector<node>> children_of_each(const overview& step) {
  const auto under = [&step](task_id id) { return step.tasks.contains(id) ? node(id) : top; };
  std::map<node, std::vector<node>> children;
  for (const auto& [id, task] : step.tasks) {
    const auto* scope = step.now.find(task.scope);
    const bool in_scope = scope != nullptr && is_scope(*scope);
    children[in_scope ? node(task.scope) : under(task.parent)].emplace_back(id);
  }
  for (const auto& [id, object] : step.now.objects) {
    if (object.kind == object_kind::scheduler) continue;
    children[stands_under_its_holder(object) ? under(object.holder) : top].emplace_back(id);
  }
  return children;
}

// Uses no recursion, because tasks may be nested deeper than the stack allows.
void print_nodes(const overview& step) {
  auto children = children_of_each(step);
  auto starts = children[top];
  // A damaged trace can make tasks each other's parents, and no walk from the top reaches those.
  for (const auto& [id, task] : step.tasks) starts.emplace_back(id);

  std::set<node> printed;
  std::vector<std::pair<node, std::size_t>> pending;
  const auto push = [&pending](const std::vector<node>& nodes, std::size_t depth) {
    for (auto i = nodes.size(); i != 0; --i) pending.emplace_back(nodes[i - 1], depth);
  };
  push(starts, 0);
  while (!pending.empty()) {
    const auto [next, depth] = pending.back();
    pending.pop_back();
    if (!printed.insert(next).second) continue;
    std::visit([&step, level = depth](auto id) { print_node(step, id, level); }, next);
    push(children[next], depth + 1);
  }
}

}  // namespace

void print_as_tree(const overview& step) {
  fmt::print("step {} of {}, at {}\n", step.now.step, step.run.last_step(),
             replay::format_time(step.now.time));
  if (!step.at.sentence().empty()) print_line(0, step.at.sentence());
  print_line(0, "");

  if (step.tasks.empty())
    print_line(0, step.run.info().stuck.empty() ? "no tasks" : "no tasks are known yet");
  print_nodes(step);

  std::string queue;
  for (const auto* task : step.now.ready_queue()) {
    queue += (queue.empty() ? "" : ", ") + replay::title_of(step.run, step.now, task->id);
  }
  if (!queue.empty()) print_line(0, "ready queue: " + queue);
  for (const auto& [name, value] : step.watches) {
    print_line(0, replay::printable(fmt::format("watch {} = {}", name, value)));
  }
  if (const auto caveat = step.run.caveat(); !caveat.empty()) {
    fmt::print("\n{}\n", paint(caveat, ink::yellow));
  }
}

}  // namespace orrery::cli
