#include "cli/overview.hpp"

#include <algorithm>

#include "orrery/trace/file_format.hpp"
#include "replay/names.hpp"

namespace orrery::cli {
namespace {

task_row row_of(const overview& step, const replay::task& alive) {
  task_row row{.name = replay::name_of(step.run, alive),
               .state = alive.state,
               .waiting_for = replay::waiting_for(step.run, step.now, alive),
               .site = replay::place_of(step.run, alive.site),
               .frames = {},
               .told_to_stop = alive.told_to_stop,
               .parent = step.now.parent_of(alive),
               .scope = alive.scope,
               .exception = alive.exception};
  for (const auto& frame : alive.frames) {
    row.frames.push_back(
        {replay::name_of(step.run, frame), replay::place_of(step.run, frame.awaited_at)});
  }
  return row;
}

task_row row_of(const overview& step, const replay::task_life& ended) {
  const auto& last = ended.spans.back();
  return {.name = ended.name,
          .state = last.state,
          .waiting_for = {},
          .site = replay::place_of(step.run, last.site),
          .frames = {},
          .told_to_stop = ended.told_to_stop != replay::never,
          .parent = ended.parent,
          .scope = ended.scope,
          .exception = ended.exception};
}

}  // namespace

overview::overview(const replay::recording& recording, const replay::cursor& cursor)
    : run(recording), at(cursor), now(cursor.state()), waiters(now) {
  for (const auto& [id, task] : now.tasks) tasks.emplace(id, row_of(*this, task));
  for (const auto& [id, life] : run.history().tasks) {
    if (life.ended <= now.step) tasks.emplace(id, row_of(*this, life));
  }
  for (const auto& [name, values] : run.history().watches) {
    const auto count = replay::count_until(values, now.step);
    if (count != 0) watches.emplace(name, values[count - 1].text);
  }
}

std::vector<slot_row> overview::slots_of(const replay::object& set) const {
  std::vector<slot_row> rows(std::min<std::uint64_t>(set.capacity, trace::max_slots));
  for (std::size_t i = 0; i < std::min(rows.size(), set.slots.size()); ++i) {
    const auto* occupant = now.find(set.slots[i].operation);
    rows[i] = {replay::slot_state_of(occupant), set.slots[i].generation, occupant};
  }
  return rows;
}

}  // namespace orrery::cli
