// Where two runs of a program first part ways.
//
// Times and numbers are left out of the comparison. A task is known by who spawned it, at which
// line, and how many it had spawned there before. Each thread is compared by itself, since how
// threads interleave is a matter of timing.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "replay/history.hpp"

namespace orrery::replay {

class recording;

// A task that is in only one of the runs, or ends differently in each.
struct changed_task {
  std::array<const task_life*, 2> lives{};  // null where the run has no such task
};

struct difference {
  // The first step of each run that the other does not take; `never` in one that has none left.
  // Nothing if the runs are the same.
  std::optional<std::array<step_number, 2>> parting;
  std::vector<changed_task> tasks;
  bool compares_lines = true;  // false if the source was edited in between, which moves them
};

// Points into both recordings.
difference difference_between(const recording& first, const recording& second);

}  // namespace orrery::replay
