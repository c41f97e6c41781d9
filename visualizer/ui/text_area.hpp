// Text to edit, in any script, on one line or wrapped over several.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "ui/widgets.hpp"

namespace orrery::visualizer {

class text_area {
 public:
  // The text must be valid UTF-8.
  text_area(std::string text, bool has_lines);

  [[nodiscard]] const std::string& text() const { return text_; }

  void press(const key_press& pressed);
  void insert(std::string more);

  // True if it was clicked, which also moves the caret.
  bool draw(canvas& ui, rect box, std::string_view hint, bool has_focus);

 private:
  struct line {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  [[nodiscard]] std::size_t before(std::size_t place) const;
  [[nodiscard]] std::size_t after(std::size_t place) const;
  [[nodiscard]] std::size_t caret_line() const;
  [[nodiscard]] std::string_view between(std::size_t begin, std::size_t end) const;
  void erase(std::size_t begin, std::size_t end);
  void move_by_line(bool up);
  void fold(canvas* ui, float room);

  std::string text_;
  bool has_lines_;
  std::size_t caret_;        // in bytes
  std::vector<line> lines_;  // as last drawn, or unwrapped if it has changed since; never empty
  bool follows_caret_ = true;
  scroller scroll_;
};

}  // namespace orrery::visualizer
