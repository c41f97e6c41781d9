// A row for each slot of each completion set, over the whole run.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "panels/axis.hpp"

namespace orrery::visualizer {

class slots_tab {
 public:
  explicit slots_tab(const replay::history& past) { reload(past); }

  void reload(const replay::history& past);
  void draw(canvas& ui, session& shown, axis& ruler, rect tools, rect box);
  [[nodiscard]] float height_needed() const;

 private:
  struct row {
    const replay::object_life* set = nullptr;
    std::optional<std::size_t> slot;  // none for the set's heading
  };

  void follow(const session& shown, float row_height);

  std::vector<row> rows_;
  object_id followed_{};
  scroller scroll_;
};

}  // namespace orrery::visualizer
