// Runs another program. Arguments are passed as they are: no shell ever sees them.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace orrery::host {

// The braces after the fields let a caller leave them out without a warning.
struct command {
  std::vector<std::string> arguments;  // the first is the program: a path, or a name on the PATH
  // Changes to this process's environment. A variable with no value is removed.
  std::map<std::string, std::optional<std::string>> environment{};
  std::filesystem::path folder{};  // to start in; this process's own if empty
  bool capture = false;            // keep what it writes, and give it no input
};

struct exit_status {
  int status = 0;
  int signal = 0;  // the one that killed it, if any

  [[nodiscard]] bool succeeded() const { return status == 0 && signal == 0; }

  // One number, as a shell would report it.
  [[nodiscard]] int shell_status() const { return signal != 0 ? 128 + signal : status; }
};

class process {
 public:
  // Throws std::system_error, naming the program, if it can't be started.
  explicit process(const command& to_run);
  process(const process&) = delete;
  process& operator=(const process&) = delete;

  // If the program is still running, sends it SIGTERM and waits for it.
  ~process();

  [[nodiscard]] pid_t id() const { return id_; }

  exit_status wait();

  // Never blocks. Gives nothing while the program is running.
  std::optional<exit_status> poll();

  // Gives nothing if the time passes first, or a signal handler runs.
  std::optional<exit_status> wait_for(std::chrono::milliseconds limit);

  void send_signal(int signal) const;

  // What it has written so far to standard output and standard error, if they are captured.
  [[nodiscard]] std::string output() const;
  [[nodiscard]] std::string errors() const;

 private:
  using file = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  void reap(int options) noexcept;

  // Files rather than pipes, which would block a talkative program until someone read them.
  file output_;
  file errors_;
  pid_t id_ = 0;
  std::optional<exit_status> exit_;
};

// For SIGINT, SIGTERM and SIGHUP. One that is ignored, as under nohup, stays ignored.
void on_interruption(void (*handler)(int));

}  // namespace orrery::host
