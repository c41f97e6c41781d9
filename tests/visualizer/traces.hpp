// Records the programs of samples.cpp.
#pragma once

#include <string>
#include <string_view>

#include "replay/recording.hpp"

namespace orrery::testing {

// The path of the sample's trace, with its source text. Each is recorded once.
std::string trace_of(const std::string& sample);

// The first step whose sentence holds these words. Throws if there is none.
replay::step_number step_that_says(const replay::recording& run, std::string_view words);

}  // namespace orrery::testing
