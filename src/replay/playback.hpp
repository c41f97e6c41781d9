// Reads a recording's events from first to last, each with the state just before it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "replay/recording.hpp"

namespace orrery::replay {

// The recording must outlive the playback. If it grows, the playback can go on from where it was.
class playback {
 public:
  explicit playback(const recording& run) : run_(&run) {}

  [[nodiscard]] const state& now() const { return model_.now(); }
  [[nodiscard]] bool at_end() const { return offset_ == run_->log().size(); }

  // Calls see(before, event, is_step), and then applies the event. A snapshot's contents only
  // describe the state, and are applied unseen.
  template <class Observer>
  void advance(Observer&& see) {
    std::string_view rest = run_->log().substr(offset_);
    const event next = decode(rest, recent_);
    offset_ = run_->log().size() - rest.size();
    const bool is_step = model_.is_step(next);
    if (is_step || !model_.is_restoring()) see(now(), next, is_step);
    model_.apply(next);
  }

 private:
  const recording* run_;
  model model_;
  std::size_t offset_ = 0;
  trace::recent_ids recent_;
};

// The clock may have been read again after the last step, while every task was waiting.
inline run_time time_at_end(const recording& run) {
  return std::max(run.time_at(run.last_step()), run.info().last_time);
}

// Calls see(before, step) for every step of the run.
template <class Observer>
void each_step(const recording& run, Observer see) {
  for (playback steps(run); !steps.at_end();) {
    steps.advance([&see](const state& before, const event& next, bool is_step) {
      if (is_step) see(before, next);
    });
  }
}

}  // namespace orrery::replay
