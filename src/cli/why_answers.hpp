// The two answers of `orrery why`, each for a terminal and as JSON.
#pragma once

#include "replay/recording.hpp"

namespace orrery::cli {

void print_why_of_task(const replay::recording& run, const replay::state& now,
                       replay::task_id task);
void print_why_of_all(const replay::recording& run, const replay::state& now, bool every_group);

void print_why_of_task_as_json(const replay::recording& run, const replay::state& now,
                               replay::task_id task);
void print_why_of_all_as_json(const replay::recording& run, const replay::state& now);

inline constexpr std::size_t most_causes_told = 6;

}  // namespace orrery::cli
