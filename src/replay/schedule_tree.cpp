#include "replay/schedule_tree.hpp"

#include <algorithm>

namespace orrery::replay {

void schedule_tree::add(const std::vector<trace::departure>& departures,
                        const std::vector<std::uint32_t>& choices) {
  parent added{departures, {}};
  for (auto index = static_cast<std::size_t>(departures.empty() ? 0 : departures.back().choice);
       index < choices.size(); ++index) {
    if (is_too_large()) {
      forgotten_from_ = std::min(forgotten_from_, departures.size() + 1);
      break;
    }
    added.later_choices.push_back(choices[index]);
    known_ += choices[index] - 1;
  }
  if (!added.later_choices.empty()) parents_.push_back(std::move(added));
}

std::vector<trace::departure> schedule_tree::next() {
  parent& from = parents_.front();
  std::vector<trace::departure> child = from.departures;
  child.push_back({(child.empty() ? 0 : child.back().choice) + from.choice + 1, from.position});
  if (++from.position >= from.later_choices[from.choice]) {
    from.position = 1;
    if (++from.choice == from.later_choices.size()) parents_.pop_front();
  }
  return child;
}

std::size_t schedule_tree::complete_below() const {
  return std::min(forgotten_from_, has_next() ? parents_.front().departures.size() + 1 : SIZE_MAX);
}

}  // namespace orrery::replay
