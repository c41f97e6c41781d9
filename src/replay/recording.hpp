// A trace that has been read and indexed, and a cursor that moves through it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "replay/event.hpp"
#include "replay/history.hpp"
#include "replay/lecture.hpp"
#include "replay/model.hpp"
#include "replay/trace_error.hpp"

namespace orrery::replay {

struct site {
  std::string file;  // as the compiler saw it, with a home folder written as ~
  std::uint64_t line = 0;
  std::string function;
};

// A scheduler that did not answer a viewer: a turn of its was still going on when the trace ended.
struct stuck_scheduler {
  std::string scheduler;  // its title
  std::string function;   // empty for a lambda
  std::string place;      // "main.cpp:12", where the turn began; empty if it is in no task's turn
  run_time length{};      // at least
};

std::string describe(const stuck_scheduler& stuck);

struct breakpoint_hit {
  step_number step = 0;
  trace::break_cause cause{};
};

struct trace_info {
  std::uint32_t format = 0;
  std::uint64_t fingerprint = 0;  // of the bytes that it was read from
  bool simulated = false;
  std::optional<std::uint64_t> seed;
  std::optional<trace::ending> ending;  // absent if the file was cut, or the program died
  std::optional<trace::program_exited> exit;
  bool cut = false;          // the file stops in the middle of a chunk
  bool begins_late = false;  // a scheduler was running already, and its past is unknown
  run_time last_time{};      // of the latest reading of the clock, which may follow the last step
  std::vector<stuck_scheduler> stuck;
  std::vector<breakpoint_hit> breakpoints;
};

class recording {
 public:
  // Both throw trace_error. A cut or damaged trace opens: see caveat().
  static recording open(const std::string& path);
  static recording from_bytes(std::string_view bytes, const std::string& name);

  [[nodiscard]] step_number last_step() const;
  [[nodiscard]] const trace_info& info() const { return info_; }
  [[nodiscard]] const replay::history& history() const { return history_; }

  // True if the trace covers the whole run, with no gap.
  [[nodiscard]] bool complete() const;

  // A sentence on what is missing from the trace and why, or nothing if it is complete.
  [[nodiscard]] std::string caveat() const;

  // Null, and "operation", where the definition was lost.
  [[nodiscard]] const site* find(site_id id) const;
  [[nodiscard]] std::string_view label(label_id id) const;

  // The files that sites name, and the text of those that the trace carries, by site::file.
  [[nodiscard]] std::vector<std::string> source_paths() const;
  [[nodiscard]] const std::map<std::string, std::string>& sources() const { return sources_; }

  // Adds the text of a file that the trace does not carry.
  void add_source(const std::string& path, std::string text) {
    sources_.emplace(path, std::move(text));
  }

  // What a teacher has added, and the Markdown of the lesson that the program belongs to.
  [[nodiscard]] const replay::lecture& lecture() const { return lecture_; }
  void set_lecture(replay::lecture notes) { lecture_ = std::move(notes); }
  [[nodiscard]] const std::string& lesson() const { return lesson_; }

  [[nodiscard]] run_time time_at(step_number step) const;
  [[nodiscard]] step_number step_at(run_time time) const;  // the last step at or before that time

  // A notable step means something to a student. The others are the runtime's small print.
  [[nodiscard]] bool is_notable(step_number step) const;
  [[nodiscard]] step_number next_notable(step_number after) const;       // or the last step
  [[nodiscard]] step_number previous_notable(step_number before) const;  // or step 0

  // Every event in order, encoded. playback.hpp reads it.
  [[nodiscard]] std::string_view log() const { return log_; }

 private:
  friend class cursor;
  friend class indexer;

  struct checkpoint {
    replay::model model;
    std::size_t offset = 0;
    trace::recent_ids recent;
  };
  struct time_change {
    step_number step = 0;
    run_time time{};
  };

  recording() = default;

  trace_info info_;
  replay::history history_;
  std::unordered_map<site_id, site> sites_;
  std::unordered_map<label_id, std::string> labels_;
  std::map<std::string, std::string> sources_;
  replay::lecture lecture_;
  std::string lesson_;
  std::string log_;  // every thread's events, merged into one order and encoded again
  std::vector<checkpoint> checkpoints_;
  std::vector<time_change> times_;
  std::vector<bool> notable_;
};

// The state at one step. The recording must outlive the cursor, and stay where it is.
class cursor {
 public:
  explicit cursor(const recording& run);

  // Goes to any step, forwards or backwards; one past the end is the end.
  void seek(step_number step);

  [[nodiscard]] step_number step() const { return state().step; }
  [[nodiscard]] const replay::state& state() const { return position_.model.now(); }

  // What happened at this step, as the story tells it.
  [[nodiscard]] const std::string& sentence() const { return sentence_; }

  // The line of source that this step happened at, if it has one.
  [[nodiscard]] site_id site() const { return site_; }

 private:
  void advance(bool narrate);

  const recording* run_;
  recording::checkpoint position_;
  std::string sentence_;
  site_id site_{};
};

}  // namespace orrery::replay
