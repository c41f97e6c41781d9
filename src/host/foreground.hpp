// Runs a program as a shell would: Ctrl-C is for the program, and this process lives on after it.
#pragma once

#include <array>
#include <csignal>

#include "host/process.hpp"

namespace orrery::host {

// While it exists, SIGINT, SIGQUIT, SIGTERM and SIGHUP go to the program instead of ending this
// process. Signal handlers are global, so only one may exist at a time.
class foreground_process {
 public:
  explicit foreground_process(const command& to_run);

  process& operator*() { return program_; }
  process* operator->() { return &program_; }

  // The last of those signals that arrived, or 0.
  [[nodiscard]] static int interruption();

 private:
  static constexpr std::array relayed = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};

  class handlers {
   public:
    handlers();
    handlers(const handlers&) = delete;
    handlers& operator=(const handlers&) = delete;
    ~handlers();

   private:
    std::array<struct sigaction, relayed.size()> previous_{};
  };

  handlers handlers_;  // first, so that they are in place before the program starts
  process program_;
};

}  // namespace orrery::host
