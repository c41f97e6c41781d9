// A running process, as the panels see it: a series of ever newer traces, and something to give
// orders to.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "orrery/trace/wire.hpp"
#include "session.hpp"

namespace orrery::visualizer {

using trace::wire::verb;

struct live_status {
  bool is_paused = false;
  bool is_in_control = false;
  bool has_ended = false;

  bool operator==(const live_status&) const = default;
};

// All that is kept of the process's run, up to one moment.
struct live_edition {
  std::unique_ptr<reading> read;  // at its last step
  std::string trace;              // the bytes that it was read from
  std::uint64_t numbering = 0;    // two editions that share this number their steps alike
  live_status status;
};

class live_process {
 public:
  live_process() = default;
  live_process(const live_process&) = delete;
  live_process& operator=(const live_process&) = delete;
  virtual ~live_process() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual bool takes_orders() const = 0;
  [[nodiscard]] virtual live_status status() const = 0;

  // There is one at the start, and another whenever the process has done something since.
  [[nodiscard]] virtual bool has_edition() const = 0;
  virtual live_edition take_edition() = 0;

  // Freeing a large one takes as long as several frames.
  virtual void dispose_of(std::unique_ptr<reading> old) = 0;

  virtual void order(verb action, std::uint64_t number, std::string_view file) = 0;

  // Writes a new file, and gives its name. Throws std::runtime_error.
  virtual std::string save(const std::string& trace) = 0;
};

}  // namespace orrery::visualizer
