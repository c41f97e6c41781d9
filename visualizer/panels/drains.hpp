// The cancellations of a run: a list of them, and the waterfall of the one that this step is in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "panels/waterfall.hpp"

namespace orrery::visualizer {

class drains_tab {
 public:
  void draw(canvas& ui, session& shown, rect tools, rect box);
  void go_to_next(session& shown, bool backwards);
  void toggle_crowd(const session& shown);
  void reload() {
    chosen_.reset();
    waterfall_.reset();
  }
  float height_needed(const session& shown);

 private:
  void choose(session& shown, std::size_t index);
  void follow(const session& shown);
  void draw_list(canvas& ui, session& shown, rect box);

  std::size_t index_ = 0;
  std::optional<std::size_t> chosen_;  // by the user: it stays for as long as the step is inside it
  std::optional<waterfall_view> waterfall_;
  std::uint64_t version_ = 0;
  scroller scroll_;
};

}  // namespace orrery::visualizer
