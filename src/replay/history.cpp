#include "replay/history.hpp"

#include <algorithm>
#include <iterator>

#include "replay/lookup.hpp"

namespace orrery::replay {

const task_span& task_life::span_at(step_number step) const {
  const auto after = std::partition_point(spans.begin(), spans.end(),
                                          [step](const task_span& s) { return s.begin <= step; });
  return after == spans.begin() ? spans.front() : *std::prev(after);
}

const char* to_string(slot_state state) {
  switch (state) {
    case slot_state::free: return "free";
    case slot_state::active: return "active";
    case slot_state::hidden_child: return "hidden child";
    case slot_state::cancelling: return "cancelling";
    case slot_state::uncollected: break;
  }
  return "not collected";
}

slot_state slot_state_of(const operation* occupant) {
  if (occupant == nullptr) return slot_state::free;
  if (occupant->result != outcome::pending) return slot_state::uncollected;
  if (occupant->cancelling != stop_reason::none) return slot_state::cancelling;
  return occupant->parent == operation_id::none ? slot_state::active : slot_state::hidden_child;
}

const task_life* history::find(task_id id) const {
  return lookup(tasks, id);
}

const object_life* history::find(object_id id) const {
  return lookup(objects, id);
}

std::size_t count_until(const std::vector<text_entry>& entries, step_number step) {
  const auto after = std::partition_point(entries.begin(), entries.end(),
                                          [step](const text_entry& e) { return e.step <= step; });
  return static_cast<std::size_t>(after - entries.begin());
}

}  // namespace orrery::replay
