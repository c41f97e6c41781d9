// Runs a program under many schedules, and sorts the runs by what came of them.
//
// Every schedule is the usual order with some departures from it. They are tried by their number of
// departures, fewest first, until none is left or it is clear that there are too many. From then on
// that search takes turns with random schedules and priority-based ones.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "orrery/trace/schedule.hpp"
#include "replay/findings.hpp"

namespace orrery::replay {

// One run.
struct trial {
  std::string output;
  std::string failure;  // how it ended, if not well: "exited with status 3"
  std::string errors;   // what it said of that; no part of the outcome
  bool timed_out = false;

  // read_trace() fills in the rest.
  std::vector<std::uint32_t> choices;  // how many tasks were ready at each
  std::vector<trace::departure> departures;
  std::vector<finding> findings;
  std::string finding_places;  // their kinds and lines, which no schedule changes
  bool is_whole = true;        // the trace has every choice
  bool has_threads = false;

  void read_trace(const recording& run);

  // Call it after read_trace(). What the run had got to by then is a matter of chance.
  void time_out(std::chrono::nanoseconds limit);

  [[nodiscard]] bool fails() const { return !failure.empty() || !findings.empty(); }
};

// The runs with one output, one way of ending and one set of findings.
struct explored_outcome {
  std::size_t number = 0;  // from 1, in the order they were met
  std::size_t runs = 0;
  trial example;             // the run with the fewest departures
  std::string schedule;      // which repeats it
  bool is_shortest = false;  // every schedule with fewer departures was tried
};

struct exploration {
  std::vector<explored_outcome> outcomes;  // the usual one, then each failure, then the others
  std::size_t runs = 0;
  bool is_exhaustive = false;
  bool is_repeatable = true;
  bool has_threads = false;
  bool ran_out_of_time = false;
};

enum class search_strategy : std::uint8_t { mixed, exhaustive, random, pct };

struct search_options {
  std::size_t runs = 1000;  // shrinking may add some
  search_strategy strategy = search_strategy::mixed;
  std::uint64_t seed = 0;
  std::chrono::nanoseconds time_in_all = std::chrono::seconds(60);
};

// Thrown by a run, it ends the search with what it has. Thrown by the first, it leaves explore().
struct search_interrupted : std::runtime_error {
  search_interrupted() : runtime_error("interrupted") {}
};

// The program, and whoever waits for the result.
class explored_program {
 public:
  virtual trial run(const trace::schedule& order) = 0;

  // The run just made is now the example of this outcome.
  virtual void keep_last_run(std::size_t /*outcome*/) {}

  virtual void show_progress(std::size_t /*runs*/, std::size_t /*outcomes*/) {}

 protected:
  ~explored_program() = default;
};

exploration explore(explored_program& program, const search_options& options);

std::vector<std::size_t> numbers_of(const exploration& result);

// "Tried all 32 schedules: 3 outcomes, of which 1 fails.", and what to bear in mind about that.
std::string summary_of(const exploration& result);

// "4 runs, 1 departure from the usual order"
std::string extent_of(const explored_outcome& outcome);

}  // namespace orrery::replay
