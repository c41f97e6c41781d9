// What one step's state implies but does not list: who is in which scope, and who queues where.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "replay/state.hpp"

namespace orrery::replay {

class recording;

// The tasks of one scope, with their branches. A crowd of like-named scopes is one of these.
struct scope_census {
  std::vector<const object*> scopes;  // none for the tasks that are in no scope
  std::vector<const task*> tasks;
  std::vector<std::size_t> inner;  // places in census::scopes
};

// Points into the state that it was taken of.
struct census {
  std::vector<scope_census> scopes;                         // the first is outside all scopes
  std::unordered_map<task_id, std::size_t> place_in_queue;  // of its own scheduler, from 1
  waiter_table waiters;
  std::map<site_id, std::vector<const task*>> suspended_at;
  std::size_t schedulers = 0;
};

// Scopes that nest deeper than `deepest` are counted as part of the one around them.
census census_of(const recording& run, const state& now, std::size_t deepest);

}  // namespace orrery::replay
