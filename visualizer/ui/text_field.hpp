// One line of text to search by. While it is open, it should be given every key.
#pragma once

#include <string>
#include <string_view>

#include "ui/widgets.hpp"

namespace orrery::visualizer {

class text_field {
 public:
  [[nodiscard]] bool is_open() const { return open_; }
  [[nodiscard]] std::string text() const;

  void open() { open_ = true; }

  // Escape empties it and closes it. Enter only closes it.
  void press(const key_press& pressed);

  void draw(canvas& ui, rect box, std::string_view prompt);

 private:
  bool open_ = false;
  std::u32string letters_;
};

}  // namespace orrery::visualizer
