// A program that `orrery explore` runs, in a process of its own for each schedule.
#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "host/trace_shelf.hpp"
#include "replay/exploration.hpp"

namespace orrery::cli {

// From when it is made, Ctrl-C ends the search and not the command.
class explored_command final : public replay::explored_program {
 public:
  explored_command(std::vector<std::string> arguments, const std::filesystem::path& folder,
                   std::chrono::nanoseconds timeout, std::size_t most_runs);
  ~explored_command();

  replay::trial run(const trace::schedule& order) override;
  void keep_last_run(std::size_t outcome) override;
  void show_progress(std::size_t runs, std::size_t outcomes) override;

  // Finishes the trace of each outcome, and gives their paths.
  std::vector<std::filesystem::path> publish(const replay::exploration& result, bool with_source);

 private:
  void erase_progress();

  std::vector<std::string> arguments_;
  host::trace_shelf shelf_;
  std::chrono::nanoseconds timeout_;
  std::size_t most_runs_;
  trace::program_exited last_exit_;
  std::map<std::size_t, trace::program_exited> exits_;  // by outcome
  std::chrono::steady_clock::time_point last_shown_ = std::chrono::steady_clock::now();
  bool has_shown_progress_ = false;
};

}  // namespace orrery::cli
