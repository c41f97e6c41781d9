// The commands, one file each. main.cpp fills in their options from the command line.
//
// A command returns its exit status, or throws an exception whose message is for the user.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "cli/tracing.hpp"
#include "replay/exploration.hpp"

namespace orrery::cli {

struct run_options {
  std::string target;  // a lesson or a source file
  std::vector<std::string> arguments;
  tracing_options tracing;
  bool no_view = false;
  bool live = false;
  bool be_scheduler = false;
  bool verbose = false;
};
int run(const run_options& options);

struct record_options {
  std::vector<std::string> arguments;  // the program, then its own
  tracing_options tracing;
};
int record(const record_options& options);

// The arguments are the visualizer's.
int view(const std::vector<std::string>& arguments);
bool can_open_window();

struct ps_options {
  bool json = false;
};
int ps(const ps_options& options);

struct attach_options {
  int pid = 0;
  bool control = false;
  std::vector<std::string> for_visualizer;
  bool records = false;  // and opens no window
  std::string output;
  std::string length;
  bool force = false;
};
int attach_to(const attach_options& options);

struct story_options {
  std::string trace;
  bool all = false;
};
int story(const story_options& options);

struct info_options {
  std::string trace;
  bool json = false;
};
int info(const info_options& options);

struct state_options {
  std::string trace;
  int pid = 0;
  std::string step = "end";
  bool json = false;
};
int state(const state_options& options);

struct why_options {
  std::string first;  // the trace, or with `pid` the task
  std::string second;
  int pid = 0;
  std::string step;
  bool all = false;
  bool json = false;
};
int why(const why_options& options);

struct check_options {
  std::string trace;
  int pid = 0;
  double slow_drain = std::chrono::duration<double>(replay::finding_limits{}.slow_drain).count();
  bool json = false;
};
int check(const check_options& options);

struct explore_options {
  std::string target;                  // a lesson or a source file, if one is named
  std::vector<std::string> arguments;  // for that; or else a built program, then its own
  std::string output;
  replay::search_options search;
  std::string strategy;
  double timeout = 10;
  double time_in_all = 60;
  bool all = false;
  bool no_source = false;
  bool json = false;
};
int explore(const explore_options& options);

struct diff_options {
  std::array<std::string, 2> traces;
  std::size_t steps = 10;
};
int diff(const diff_options& options);

struct export_options {
  std::string trace;
  std::string output;
  bool perfetto = false;
  bool json_lines = false;
};
int export_trace(const export_options& options);

}  // namespace orrery::cli
