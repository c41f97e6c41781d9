// Where traces come from: lessons that can be recorded, files that were opened before, and
// processes.
//
// This is all that the start screen knows of the computer it runs on.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "live_process.hpp"

namespace orrery::visualizer {

struct lesson_entry {
  std::string number;
  std::string title;
};

struct process_entry {
  int id = 0;
  std::string name;
  std::string command;
};

struct recorded_lesson {
  std::string trace;   // empty if there is none to open
  std::string errors;  // why not
  int process = 0;     // to attach to, instead
};

// A file, as it was when it was last read or written.
struct saved_trace {
  std::string path;
  std::uint64_t fingerprint = 0;
};

class library {
 public:
  library() = default;
  library(const library&) = delete;
  library& operator=(const library&) = delete;
  virtual ~library() = default;

  [[nodiscard]] virtual std::vector<lesson_entry> lessons() const = 0;

  // The latest first.
  [[nodiscard]] virtual std::vector<std::string> recent_traces() const = 0;
  virtual void remember(const std::string& trace) = 0;

  // Neither blocks. The second gives nothing until the lesson has been compiled and run.
  virtual void begin_recording(const lesson_entry& lesson) = 0;
  virtual std::optional<recorded_lesson> finished_recording() = 0;
  virtual void cancel_recording() = 0;

  [[nodiscard]] virtual std::vector<process_entry> processes() const = 0;

  // Throws std::runtime_error, which names the cause.
  virtual std::unique_ptr<live_process> attach_to(int process, bool control) = 0;

  // From the folder that the user has named, if they have.
  virtual void add_sources(replay::recording& run) const = 0;

  // Both throw std::runtime_error, and then have changed nothing. The first refuses a file that has
  // changed. The second writes a new one, near that path, from what is in memory.
  virtual saved_trace save_notes(const saved_trace& into, const replay::lecture& notes) = 0;
  virtual saved_trace save_copy(const std::string& near, const replay::recording& run,
                                const replay::lecture& notes) = 0;
};

}  // namespace orrery::visualizer
