#include "ui/text_field.hpp"

#include <utf8.h>

#include <iterator>

namespace orrery::visualizer {
namespace {

std::string in_utf8(const std::u32string& text) {
  std::string bytes;
  utf8::utf32to8(text.begin(), text.end(), std::back_inserter(bytes));
  return bytes;
}

}  // namespace

std::string text_field::text() const {
  return in_utf8(letters_);
}

void text_field::press(const key_press& pressed) {
  if (pressed.code == key::character && !pressed.control) {
    letters_ += pressed.character;
  } else if (pressed.code == key::backspace && !letters_.empty()) {
    letters_.resize(pressed.control ? 0 : letters_.size() - 1);
  } else if (pressed.code == key::escape || pressed.code == key::enter) {
    open_ = false;
    if (pressed.code == key::escape) letters_.clear();
  }
}

void text_field::draw(canvas& ui, rect box, std::string_view prompt) {
  ui.fill(box, ui.colours.panel, 7);
  ui.outline(box, open_ ? ui.colours[tone::accent].solid : ui.colours.border, 7, open_ ? 2 : 1);
  if (ui.clicked(box)) open();
  rect inside = box.inset(6, 0);
  draw_icon(ui, icon::search, inside.cut_left(20).centre(), ui.colours.muted);
  inside.cut_left(3);
  if (!open_) chip_right(ui, inside, "/", tone::neutral);
  if (!open_ && letters_.empty()) {
    ui.text(inside, prompt, face::body, ui.colours.muted);
    return;
  }
  std::u32string tail = letters_;
  while (!tail.empty() && ui.width(in_utf8(tail), face::body) > inside.w - 4) tail.erase(0, 1);
  ui.text_left(inside, in_utf8(tail), face::body, ui.colours.text, 1);
  if (open_) ui.fill(inside.cut_left(1.5F).middle(16), ui.colours[tone::accent].solid);
}

}  // namespace orrery::visualizer
