// The run in plain sentences. Each step is told from the state just before it.
#pragma once

#include <string>
#include <string_view>

#include "replay/event.hpp"
#include "replay/state.hpp"

namespace orrery::replay {

class recording;

inline constexpr std::string_view opening_sentence = "Nothing has happened yet.";

std::string sentence_for(const recording& run, const state& before, const event& step);

// Whether the step means something to a student, or is the runtime's small print.
bool is_notable(const recording& run, const state& before, const event& step);

// The line of source that the step happened at.
site_id site_of(const state& before, const event& step);

// Who stops what, and why, in a phrase. For the three events that can begin a drain.
std::string title_of_stop(const recording& run, const state& before, const event& step);

// Whether cancelling this operation is a new request, and not an older one on its way down.
bool begins_a_drain(const recording& run, const state& before, const operation& cancelled,
                    stop_reason why);

}  // namespace orrery::replay
