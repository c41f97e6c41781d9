// Lays a drain out as a waterfall, and works out who held it up.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "replay/history.hpp"

namespace orrery::replay {

class recording;

// One task that the drain had to wait for: it was told to stop, or sat behind a shield.
struct drain_row {
  const task_life* task = nullptr;
  std::size_t depth = 0;
  bool on_critical_path = false;  // the holder, or one of the tasks above it that waited for it
};

struct waterfall {
  std::vector<drain_row> rows;        // each task is followed by those below it
  const task_life* holder = nullptr;  // null where no task took any time to unwind
  std::string verdict;                // one sentence: how long it took, and what held it up
};

// Takes time in proportion to the rows: keep the result rather than ask each frame.
waterfall waterfall_of(const recording& run, const drain& cancellation);

}  // namespace orrery::replay
