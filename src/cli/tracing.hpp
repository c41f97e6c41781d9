// Runs a program with tracing on, and turns what it leaves into a finished trace.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "host/files.hpp"
#include "host/process.hpp"
#include "orrery/trace/events.hpp"

namespace orrery::cli {

struct tracing_options {
  std::string output;
  std::string clock;  // these three are empty to leave the choice to the program
  std::string seed;
  std::string schedule;
  bool no_source = false;
  bool force = false;
  std::string lesson;  // its Markdown, for the trace to carry
};

struct traced_run {
  bool has_trace = false;
  int status = 0;           // for the command to exit with
  bool terminated = false;  // someone wants the command to end too, and not only the program
};

// The file that -o names. Throws if it holds anything but a trace, or can't be replaced, or
// holds a lecture's notes and `force` is not set.
std::filesystem::path checked_destination(const std::string& output, bool force);

// For a trace that a tool rewrites unasked: if it holds notes, gives it a new name, and says so.
void set_notes_aside(const std::filesystem::path& trace);

// The program writes to a file of its own, so an older trace is replaced only by a newer one.
class tracer {
 public:
  // Throws if the output can't be written, or is a file that holds anything but a trace.
  explicit tracer(tracing_options options);

  // Tells the user what was recorded, or that nothing was. `name` stands for the program.
  // With a viewer, the program holds its first step until that attaches.
  using live_viewer = std::function<void(host::process& program)>;
  traced_run record(const std::vector<std::string>& arguments, const std::string& name,
                    const live_viewer& viewer = {});

 private:
  [[nodiscard]] std::filesystem::path draft() const { return drafts_ / "trace.orr"; }
  [[nodiscard]] bool publish_early() const;
  void finish(const std::filesystem::path& program, trace::program_exited exit) const;

  tracing_options options_;
  std::filesystem::path destination_;
  host::temporary_folder drafts_;  // beside the destination, so that a rename is enough
};

// Goes by the file's first bytes.
bool is_trace(const std::filesystem::path& file);

trace::program_exited exit_of(host::exit_status ended);

// "exited with status 3", "was killed by signal 11 (Segmentation fault)".
std::string describe(trace::program_exited exit);

}  // namespace orrery::cli
