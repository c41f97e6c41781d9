#include "panels/search_box.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "replay/names.hpp"
#include "replay/outline.hpp"

namespace orrery::visualizer {
namespace {

constexpr float match_height = 26;
constexpr step_number steps_a_frame = 10'000;

}  // namespace

void search_box::open() {
  field_ = {};
  field_.open();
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
  field_ = {};
}

void search_box::press(session& shown, const key_press& pressed) {
  const std::string before = field_.text();
  const std::size_t matches = search_ ? search_->matches().size() : 0;
  if (pressed.code == key::enter) {
    take(shown, chosen_);
  } else if (pressed.code == key::down && chosen_ + 1 < matches) {
    ++chosen_;
  } else if (pressed.code == key::up && chosen_ > 0) {
    --chosen_;
  } else {
    field_.press(pressed);
  }
  if (const std::string words = field_.text(); words != before) {
    chosen_ = 0;
    search_.reset();
    if (!words.empty()) search_.emplace(shown.run(), words).read_on(steps_a_frame);
  }
  scroll_.reveal_row(chosen_, match_height);
}

void search_box::draw_field(canvas& ui, rect box) {
  box_ = box;
  if (!is_open() && ui.clicked(box)) open();
  field_.draw(ui, box, "Search");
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
  const float width = std::min(720.F, box_.right() - 8);
  const rect box{box_.right() - width, box_.bottom() + 6, width,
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
  if (!ui.clicked(box) && !ui.clicked(box_) && ui.clicked(ui.bounds())) field_ = {};
}

}  // namespace orrery::visualizer
