// How a check picks out steps of a trace: by their event, its fields, and where they happen.
#pragma once

#include <map>
#include <string>

#include "replay/event.hpp"
#include "replay/recording.hpp"

namespace orrery::learn {

class step_pattern {
 public:
  // `wanted` has "event", and perhaps "in", "at_seconds" and fields of that event. Throws
  // std::invalid_argument, with the choices, for a word that no step could have.
  explicit step_pattern(std::map<std::string, std::string> wanted);

  [[nodiscard]] bool matches(const replay::recording& run, const replay::state& before,
                             const replay::event& step) const;

 private:
  std::size_t event_index_ = 0;  // in replay::event
  std::map<std::string, std::string> wanted_;
};

}  // namespace orrery::learn
