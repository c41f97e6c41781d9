#include "panels/search_box.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <iterator>

#include "replay/names.hpp"
#include "replay/outline.hpp"

namespace orrery::visualizer {
namespace {

constexpr float match_height = 26;
constexpr step_number steps_a_frame = 10'000;

std::string in_utf8(const std::u32string& text) {
  std::string bytes;
  utf8::utf32to8(text.begin(), text.end(), std::back_inserter(bytes));
  return bytes;
}

}  // namespace

void search_box::open() {
  open_ = true;
  words_.clear();
  search_.reset();
}

void search_box::take(session& shown, std::size_t index) {
  if (!search_ || index >= search_->matches().size()) return;
  const replay::match& found = search_->matches()[index];
  const bool exists =
      shown.now().find(found.task) != nullptr || shown.now().find(found.object) != nullptr;
  if (!exists) shown.go_to(found.step);
  if (found.task != task_id::none) shown.select(found.task);
  if (found.object != object_id::none) shown.select(found.object);
  open_ = false;
}

void search_box::press(session& shown, const key_press& pressed) {
  const std::u32string before = words_;
  const std::size_t matches = search_ ? search_->matches().size() : 0;
  if (pressed.code == key::character && !pressed.control) {
    words_ += pressed.character;
  } else if (pressed.code == key::backspace && !words_.empty()) {
    words_.resize(pressed.control ? 0 : words_.size() - 1);
  } else if (pressed.code == key::escape) {
    open_ = false;
  } else if (pressed.code == key::enter) {
    take(shown, chosen_);
  } else if (pressed.code == key::down && chosen_ + 1 < matches) {
    ++chosen_;
  } else if (pressed.code == key::up && chosen_ > 0) {
    --chosen_;
  }
  if (words_ != before) {
    chosen_ = 0;
    search_.reset();
    if (!words_.empty()) search_.emplace(shown.run(), in_utf8(words_)).read_on(steps_a_frame);
  }
  scroll_.reveal_row(chosen_, match_height);
}

void search_box::draw_field(canvas& ui, rect box) {
  field_ = box;
  ui.fill(box, ui.colours.panel, 7);
  ui.outline(box, open_ ? ui.colours[tone::accent].solid : ui.colours.border, 7, open_ ? 2 : 1);
  if (ui.clicked(box)) open();
  rect inside = box.inset(6, 0);
  draw_icon(ui, icon::search, inside.cut_left(20).centre(), ui.colours.muted);
  inside.cut_left(3);
  if (!open_) {
    chip_right(ui, inside, "/", tone::neutral);
    ui.text(inside, "Search", face::body, ui.colours.muted);
    return;
  }
  std::u32string tail = words_;
  while (!tail.empty() && ui.width(in_utf8(tail), face::body) > inside.w - 4) tail.erase(0, 1);
  ui.text_left(inside, in_utf8(tail), face::body, ui.colours.text, 1);
  ui.fill(inside.cut_left(1.5F).middle(16), ui.colours[tone::accent].solid);
}

void search_box::draw_matches(canvas& ui, session& shown) {
  constexpr std::size_t most_rows = 12;
  std::string status = "Type part of a name or of a sentence, or a step's number.";
  std::size_t count = 0;
  if (search_) {
    search_->read_on(steps_a_frame);
    count = search_->matches().size();
    status = fmt::format("{}{} found", search_->is_full() ? "The first " : "", count);
    if (!search_->finished()) {
      status += ", and still searching";
      ui.animate();
    }
  }
  const float width = std::min(720.F, field_.right() - 8);
  const rect box{field_.right() - width, field_.bottom() + 6, width,
                 times(std::min(count, most_rows) + 1, match_height) + 12};
  ui.fill(box.inset(-2, -2).moved(0, 3), faded(0, 0.15F), 10);
  rect inside = panel(ui, box).inset(4, 4);
  ui.text(inside.cut_bottom(match_height).inset(8, 0), status, face::small, ui.colours.muted);
  if (search_) {
    const auto& matches = search_->matches();
    scroll_.rows(ui, inside, count, match_height, [&](std::size_t index, rect row) {
      const replay::match& found = matches[index];
      if (list_row(ui, row, index == chosen_)) take(shown, index);
      row = row.inset(8, 0);
      const bool is_name = found.task != task_id::none || found.object != object_id::none;
      ui.text_right(row, "step " + replay::with_commas(found.step), face::small, ui.colours.muted);
      ui.text(row, found.text, is_name ? face::strong : face::body, ui.colours.text);
    });
  }
  if (!ui.clicked(box) && !ui.clicked(field_) && ui.clicked(ui.bounds())) open_ = false;
}

}  // namespace orrery::visualizer
