// Questions that any trace can ask of a student: which task runs next, and what wakes this one.
#pragma once

#include <optional>

#include "replay/lecture.hpp"

namespace orrery::replay {

class recording;

struct prediction {
  step_number step = 0;  // at which to ask
  question asks;
};

// The first at or after this step. Each is asked at the end of a turn, and has a choice to make.
std::optional<prediction> next_prediction(const recording& run, step_number from);

}  // namespace orrery::replay
