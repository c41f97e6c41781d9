// A lecture as a page of Markdown, with a picture for each noted step.
#pragma once

#include <string>

#include "replay/recording.hpp"

namespace orrery::teach {

// The name by which the page refers to the picture of a step.
std::string picture_name(replay::step_number step);

// Holds all of `notes`: give it for_students() of them to leave out what is the teacher's.
std::string handout_of(const replay::recording& run, const replay::lecture& notes);

}  // namespace orrery::teach
