// The search field, and the list of matches that drops from it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "replay/search.hpp"
#include "session.hpp"
#include "ui/text_field.hpp"

namespace orrery::visualizer {

class search_box {
 public:
  [[nodiscard]] bool is_open() const { return field_.is_open(); }
  void open();

  // While it is open, it gets every key.
  void press(session& shown, const key_press& pressed);

  void draw_field(canvas& ui, rect box);
  void draw_matches(canvas& ui, session& shown);

 private:
  void take(session& shown, std::size_t index);

  text_field field_;
  std::optional<replay::search> search_;
  std::size_t chosen_ = 0;
  rect box_;
  scroller scroll_;
};

}  // namespace orrery::visualizer
