// The tasks of a run as an indented list, in which a crowd of like-named tasks is one row.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "replay/history.hpp"

namespace orrery::replay {

// More things of one name than this are a crowd, and are shown as one.
inline constexpr std::size_t largest_uncrowded = 12;

// The name without the number that tells siblings apart: "worker 17" gives "worker".
std::string_view family_of(std::string_view name);

// "10,000"
std::string with_commas(std::uint64_t count);

// "brew #2", and "worker ×1,000".
std::string title_of(const task_life& life);
std::string crowd_title(std::string_view name, std::size_t count);

struct outline_row {
  enum class kind : std::uint8_t { task, crowd, scope };

  kind is = kind::task;
  std::size_t depth = 0;
  std::size_t parent = 0;               // the row above it in the tree; its own number at the top
  std::vector<const task_life*> tasks;  // the one task, or the crowd; none for a scope
  const object_life* scope = nullptr;
  bool unfolded = false;  // a crowd whose members follow it, one a row
};

struct outline_options {
  std::set<task_id> unfolded;                         // crowds, each named by its first member
  std::unordered_set<task_id> singled_out;            // these, and those above them, join no crowd
  const std::unordered_set<task_id>* only = nullptr;  // if set, leaves all other tasks out
  bool scope_rows = true;
};

// Lists these tasks, each followed by those below it.
std::vector<outline_row> outline_of(const history& past, const std::vector<const task_life*>& tops,
                                    outline_options options);

// How many of a crowd are in each state, from one step until the next entry.
struct head_count {
  step_number begin = 0;
  std::uint32_t ready = 0;
  std::uint32_t running = 0;
  std::uint32_t waiting = 0;

  [[nodiscard]] std::uint32_t alive() const { return ready + running + waiting; }
};

// Starts with an entry for step 0.
std::vector<head_count> head_counts_of(const std::vector<const task_life*>& crowd);

}  // namespace orrery::replay
