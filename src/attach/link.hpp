// A viewer's connection to a running process. A thread of its own takes in the events, so that the
// viewer can be slow to look at them. What it has is always at hand as an ordinary trace.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "orrery/trace/backlog.hpp"

namespace orrery::attach {

using trace::wire::verb;

struct link_options {
  bool control = false;
  std::size_t keep = std::size_t{8} << 20U;  // bytes of the latest events
};

struct link_state {
  bool has_caught_up = false;  // each scheduler has described itself, or else is stuck
  bool is_paused = false;      // as of the last order to pause or to run
  bool is_in_control = false;
  bool has_ended = false;
  std::size_t size = 0;
  std::uint64_t revision = 0;   // changes whenever anything does
  std::uint64_t numbering = 0;  // changes whenever old events go, which renumbers the steps
};

class link {
 public:
  // Throws std::runtime_error, which names the cause.
  explicit link(pid_t process, link_options options = {});
  link(const link&) = delete;
  link& operator=(const link&) = delete;
  ~link();

  [[nodiscard]] link_state state() const;

  // Returns the state once it is so, or the process has ended, or the time is up.
  link_state wait_until(const std::function<bool(const link_state&)>& is_so,
                        std::chrono::milliseconds limit) const;

  // Throws if the process falls silent first.
  void wait_until_caught_up() const;

  struct capture {
    std::string trace;  // the bytes of a .orr file
    link_state state;
  };
  [[nodiscard]] capture take_capture() const;

  // Needs link_options::control. `file` is the end of a path.
  void order(verb action, std::uint64_t number = 0, std::string_view file = {});

 private:
  bool send(verb action, std::uint64_t number = 0, std::string_view file = {}) const;
  void receive(const std::stop_token& stop);
  bool take_messages(std::string& bytes);
  bool take(const trace::wire::message& head, std::string_view body);
  void take_status(const trace::wire::message& head, std::string_view body);

  pid_t process_;
  link_options options_;
  int socket_;

  mutable std::mutex mutex_;
  mutable std::condition_variable has_changed_;
  trace::backlog backlog_;
  link_state state_;
  std::string stuck_;
  std::string refusal_;
  std::uint64_t orders_ = 0;
  std::uint64_t last_move_ = 0;  // the number of the last order to pause or to run
  bool has_status_ = false;
  bool has_said_goodbye_ = false;
  bool has_new_recording_ = false;
  std::jthread receiver_;
};

}  // namespace orrery::attach
