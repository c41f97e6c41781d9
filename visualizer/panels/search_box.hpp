// The search field, and the list of matches that drops from it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "replay/search.hpp"
#include "session.hpp"
#include "ui/widgets.hpp"

namespace orrery::visualizer {

class search_box {
 public:
  [[nodiscard]] bool is_open() const { return open_; }
  void open();

  // While it is open, it gets every key.
  void press(session& shown, const key_press& pressed);

  void draw_field(canvas& ui, rect box);
  void draw_matches(canvas& ui, session& shown);

 private:
  void take(session& shown, std::size_t index);

  bool open_ = false;
  std::u32string words_;
  std::optional<replay::search> search_;
  std::size_t chosen_ = 0;
  rect field_;
  scroller scroll_;
};

}  // namespace orrery::visualizer
