// The tasks that are alive at one step, each with what it has done so far: a table to sort and
// search.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "replay/recording.hpp"

namespace orrery::replay {

enum class task_column : std::uint8_t {
  name,
  state,
  waiting_for,
  how_long,
  running,
  ready,
  resumes
};
inline constexpr std::array<std::string_view, 7> task_column_names{
    "name", "state", "waiting for", "for how long", "time running", "time ready", "resumes"};

// Points into the state and the recording that it was made from.
struct task_figures {
  const task* now = nullptr;
  const task_life* life = nullptr;
  run_time in_state{};
  run_time running{};
  run_time ready{};
  std::uint64_t resumes = 0;
};

struct task_query {
  std::string words;  // to be found in its name, state, wait or line, in either case
  task_column order = task_column::how_long;
  bool descending = true;

  bool operator==(const task_query&) const = default;
};

// Leaves out the tasks that have not started.
std::vector<task_figures> task_table(const recording& run, const state& now,
                                     const task_query& query);

// A figure of which only a part was seen reads "over 2 s" or "unknown", and never 0.
std::string cell_of(const recording& run, const state& now, const task_figures& row,
                    task_column column);

}  // namespace orrery::replay
