// Makes a new trace of a range of steps.
//
// Nothing is copied from the file. The state before the range is described as a snapshot would
// describe it, and the range's events are written again, so nothing else can come along.
#pragma once

#include <string>

#include "replay/recording.hpp"

namespace orrery::teach {

struct cut_trace {
  std::string bytes;
  replay::step_number first = 0;  // the number that the range's first step has in it
};

// Of the steps from `first` to `last`, both included, with those of `notes` that are on them.
// Throws std::runtime_error if the state before `first` is not known.
cut_trace cut(const replay::recording& run, replay::step_number first, replay::step_number last,
              const replay::lecture& notes);

}  // namespace orrery::teach
