// The mistakes that a recording shows. docs/findings.md says what counts as each, and what does
// not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "replay/playback.hpp"

namespace orrery::replay {

enum class finding_kind : std::uint8_t {
  deadlock,
  blocked_scheduler,
  never_started,
  dangling_borrow,
  unjoined_scope,
  swallowed_cancellation,
  slow_drain,
  blocking_drain,
  discarded_result,
  slot_leak,
  lost_error,
};
inline constexpr std::size_t finding_kinds = 11;

struct finding_advice {
  std::string_view kind;    // "slot_leak"
  std::string_view title;   // "Slot leak"
  std::string_view lesson;  // "10"
  std::string_view cure;
};
const finding_advice& advice_for(finding_kind kind);

struct finding {
  finding_kind kind{};
  step_number step = 0;
  task_id task{};
  site_id site{};
  std::string message;    // printable
  std::size_t count = 1;  // how often it happened at this line; the rest describes the first time
};

struct finding_limits {
  run_time slow_drain = std::chrono::seconds(5);
};

// Keeps one finding of each kind for each line, so a mistake in a loop is told once.
class finding_list {
 public:
  explicit finding_list(const recording& run) : run_(&run) {}

  void add(finding found);
  [[nodiscard]] std::vector<finding> in_order() const;

 private:
  const recording* run_;
  std::map<std::pair<finding_kind, std::string>, finding> by_place_;
};

class check;

// Reads a recording a piece at a time, and goes on where it was if the recording grows.
class finder {
 public:
  explicit finder(const recording& run, finding_limits limits = {});
  finder(const finder&) = delete;
  finder& operator=(const finder&) = delete;
  ~finder();

  // Returns true once it has read all there is.
  bool read(std::size_t most_events);

  // In the order of their steps. Call it when all is read: it looks at the whole of the last state.
  [[nodiscard]] std::vector<finding> findings() const;

 private:
  void begin_afresh();

  const recording* run_;
  finding_limits limits_;
  playback playback_;
  finding_list found_;
  std::vector<std::unique_ptr<check>> checks_;
};

std::vector<finding> findings_of(const recording& run, finding_limits limits = {});

}  // namespace orrery::replay
