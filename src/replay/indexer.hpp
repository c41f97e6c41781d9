// Builds a recording from its events, in one pass.
#pragma once

#include "replay/drain_tracker.hpp"
#include "replay/history_writer.hpp"
#include "replay/recording.hpp"

namespace orrery::replay {

class indexer {
 public:
  explicit indexer(recording& built);

  // The events of merge_events(), in order.
  void add(const event& next);

 private:
  bool keep_aside(const event& next);
  void add_step(const event& next);
  void log(const event& next);

  recording* run_;
  recording::checkpoint end_;
  history_writer history_;
  drain_tracker drains_;
  step_number last_notable_ = 0;
};

}  // namespace orrery::replay
