// Runs a function under many schedules, in this process: `orrery explore`, for a test of your own.
//
// It is not part of <orrery/orrery.hpp>. Link the target orrery::explore.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace orrery {

struct explore_options {
  std::size_t runs = 1000;  // the most schedules to try; shrinking a failure adds some
  std::uint64_t seed = 0;   // another gives other random schedules

  // A run that takes longer is shut down at its next turn, and fails.
  std::chrono::nanoseconds timeout = std::chrono::seconds(10);
  std::chrono::nanoseconds time_in_all = std::chrono::seconds(60);

  std::string trace_folder = {};  // if set, gets outcome-1.orr and so on
};

struct exploration {
  struct outcome {
    std::size_t runs = 0;
    std::string output;                 // what print() wrote
    std::string failure;                // the exception that left the function, if one did
    std::vector<std::string> findings;  // "deadlock: 2 tasks wait for each other: ..."
    std::string schedule;               // for ORRERY_SCHEDULE
    std::size_t departures = 0;         // from the usual order, in that schedule

    [[nodiscard]] bool failed() const { return !failure.empty() || !findings.empty(); }
  };

  std::vector<outcome> outcomes;  // that of the usual order first, then one of each failure
  std::size_t runs = 0;
  bool passed = true;  // no outcome failed
  bool is_exhaustive = false;
  bool is_repeatable = true;
  std::string report;  // all this in words, for the test's message
};

// The function calls orrery::run, and throws if it does not like what it gets. It must start from
// the same state each time. Every scheduler that it makes is on the simulated clock, and print()
// writes nothing.
//
// Where ORRERY_SCHEDULE is set, the function is just called once, so that you can record or debug
// that run. Otherwise this throws usage_error if the program is being recorded.
[[nodiscard]] exploration explore(const std::function<void()>& program,
                                  const explore_options& options = {});

}  // namespace orrery
