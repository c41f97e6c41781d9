// Where traces come from: lessons that can be recorded, and files that were opened before.
//
// This is all that the start screen knows of the computer it runs on.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace orrery::visualizer {

struct lesson_entry {
  std::string number;
  std::string title;
};

struct recorded_lesson {
  std::string trace;   // empty if there is none to open
  std::string errors;  // why not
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
};

}  // namespace orrery::visualizer
