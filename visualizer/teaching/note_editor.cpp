#include "teaching/note_editor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "replay/names.hpp"
#include "replay/outline.hpp"

namespace orrery::visualizer {
namespace {

struct note_field {
  enum name : std::uint8_t { chapter, bookmark, text, speaker, prompt, choices, why, count };

  std::string_view label;
  std::string_view hint;
};

constexpr std::array<note_field, note_field::count> note_fields{{
    {"CHAPTER", "The name of one that begins here"},
    {"BOOKMARK", "A name for this step"},
    {"NOTE", "What the class reads. `code`, **stress** and step 12 work here."},
    {"SPEAKER NOTE", "For you alone. It is never projected, and is not in a students' copy."},
    {"QUESTION", "What to ask before going on"},
    {"CHOICES", "One a line. Begin the right one with * and a space."},
    {"WHY", "Shown with the answer"},
}};

std::string editable(std::string_view text) {
  std::string lines;
  for (const std::string_view each : replay::lines_of(text)) {
    std::string line(each);
    std::replace(line.begin(), line.end(), '\t', ' ');
    lines += replay::printable(line) + '\n';
  }
  return std::string(replay::without_outer_spaces(lines));
}

std::string_view shown_panel(const std::string& panel) {
  return panel.empty() ? replay::note_panels.front() : panel;
}

}  // namespace

note_editor::note_editor(const session& shown, saver save)
    : step_(shown.step()),
      sentence_(shown.here().sentence()),
      is_new_(shown.run().lecture().at(step_) == nullptr),
      save_(std::move(save)),
      focus_(note_field::text) {
  const replay::note old = is_new_ ? replay::note{} : *shown.run().lecture().at(step_);
  for (const std::string& text : {old.chapter, old.bookmark, old.text, old.speaker, old.asks.prompt,
                                  typed_choices(old.asks), old.asks.why}) {
    fields_.emplace_back(editable(text), fields_.size() >= note_field::text);
  }
  panel_ = old.panel;
  opened_with_ = contents();
}

std::vector<std::string> note_editor::contents() const {
  std::vector<std::string> all;
  all.reserve(fields_.size() + 1);
  for (const text_area& each : fields_) all.emplace_back(replay::without_outer_spaces(each.text()));
  all.push_back(panel_);
  return all;
}

void note_editor::warn(warning kind, std::string text) {
  warning_ = kind;
  warning_text_ = std::move(text);
}

bool note_editor::may_close() {
  if (contents() == opened_with_ || warning_ == warning::unsaved) return is_finished_ = true;
  warn(warning::unsaved, "This note is not saved. Save it, or do that again to drop your changes.");
  return false;
}

void note_editor::keep(const replay::note& written, bool as_copy) {
  try {
    save_(step_, written, as_copy);
    is_finished_ = true;
  } catch (const std::runtime_error& error) {
    offers_copy_ = true;
    warn(warning::failed,
         fmt::format("Not saved: {} Your note is still here.", replay::printable(error.what())));
  }
}

void note_editor::save(bool as_copy) {
  const std::vector<std::string> typed = contents();
  if (typed == opened_with_ && !as_copy) {
    is_finished_ = true;
    return;
  }
  replay::note written{typed[note_field::chapter],
                       typed[note_field::bookmark],
                       panel_,
                       typed[note_field::text],
                       typed[note_field::speaker],
                       {typed[note_field::prompt], {}, {}, typed[note_field::why]}};
  std::string fault;
  for (const std::string_view line : replay::lines_of(typed[note_field::choices])) {
    if (fault.empty() && !replay::without_outer_spaces(line).empty())
      fault = add_choice(written.asks, line);
  }
  if (fault.empty()) fault = fault_of(written);
  fault.empty() ? keep(written, as_copy) : warn(warning::faulty, "Not saved: " + fault + ".");
}

void note_editor::remove() {
  if (warning_ == warning::deleting) return keep({}, false);
  warn(warning::deleting, "Do that again to delete all that is on this step.");
}

void note_editor::press(const key_press& pressed) {
  const auto is_control = [&](char32_t letter) {
    return pressed.control && pressed.character == letter;
  };
  if (pressed.code == key::escape) {
    may_close();
  } else if (is_control('s') || (pressed.control && pressed.code == key::enter)) {
    save(false);
  } else if (is_control('k') && offers_copy_) {
    save(true);
  } else if (is_control('d') && !is_new_) {
    remove();
  } else if (is_control('p')) {
    warn(warning::none, {});
    const auto& all = replay::note_panels;
    const auto* const present = std::find(all.data(), &all.back(), shown_panel(panel_));
    panel_ = present == &all.back() ? "" : *(present + 1);
  } else if (pressed.code == key::tab ||
             (pressed.code == key::enter && focus_ < note_field::text)) {
    focus_ = (focus_ + (pressed.shift ? fields_.size() - 1 : 1)) % fields_.size();
  } else {
    warn(warning::none, {});
    fields_[focus_].press(pressed);
  }
}

void note_editor::paste(std::string_view text) {
  warn(warning::none, {});
  fields_[focus_].insert(editable(text));
}

std::string_view note_editor::summary() const {
  if (warning_ == warning::failed || warning_ == warning::faulty) return "can't save";
  return warning_ == warning::unsaved ? "not saved" : "editing";
}

void note_editor::draw_field(canvas& ui, rect box, std::size_t which) {
  ui.text(box.cut_top(22), note_fields[which].label, face::small_strong, ui.colours.muted);
  box.cut_bottom(6);
  if (fields_[which].draw(ui, box, note_fields[which].hint, focus_ == which)) focus_ = which;
}

void note_editor::draw_panels(canvas& ui, rect row) {
  ui.text_left(row, "PRESENT WITH", face::small_strong, ui.colours.muted, 10);
  for (const std::string_view name : replay::note_panels) {
    const rect box =
        chip_left(ui, row, name, name == shown_panel(panel_) ? tone::accent : tone::neutral);
    if (name == shown_panel(panel_)) ui.outline(box, ui.colours[tone::accent].solid, 5);
    if (ui.hovered(box)) ui.tooltip("The panel that the class sees here (Ctrl+P)");
    if (!ui.clicked(box)) continue;
    panel_ = name == replay::note_panels.front() ? "" : name;
    warn(warning::none, {});
  }
}

void note_editor::draw_buttons(canvas& ui, rect row) {
  const rect main = row.cut_right(140).middle(28);
  row.cut_right(8);
  ui.fill(main, ui.colours[tone::accent].solid, 6);
  ui.text(main, "Save in the trace", face::small_strong, ui.colours.on_solid, align::centre);
  if (ui.clicked(main)) save(false);
  if (offers_copy_ &&
      text_button(ui, row, "save a copy", "As a new trace, with this note (Ctrl+K)"))
    save(true);
  if (text_button(ui, row, "cancel", "Esc")) may_close();
  if (!is_new_ && text_button(ui, row, "delete", "Ctrl+D")) remove();
  ui.text(row, "Tab: next field · Ctrl+S: save · Ctrl+V: paste", face::small, ui.colours.muted);
}

void note_editor::draw(canvas& ui) {
  const rect window = ui.bounds();
  ui.fill(window, faded(0, 0.5F));
  rect inside = panel(ui, window.inset(std::max(8.F, (window.w - 880) / 2),
                                       std::max(8.F, (window.h - 570) / 2)))
                    .inset(22, 14);
  ui.text(inside.cut_top(32), fmt::format("On step {}", replay::with_commas(step_)), face::heading,
          ui.colours.text);
  ui.text(inside.cut_top(22), sentence_, face::body, ui.colours.muted);
  inside.cut_top(8);
  draw_buttons(ui, inside.cut_bottom(34));
  if (!warning_text_.empty()) {
    const std::size_t lines = ui.wrap(warning_text_, face::body, inside.w - 20, 3).size();
    const rect banner =
        inside.cut_bottom(times(lines, canvas::line_height(face::body)) + 18).inset(0, 4);
    ui.fill(banner, ui.colours[tone::failure].wash, 6);
    ui.paragraph(banner.inset(10, 5), warning_text_, face::body, ui.colours[tone::failure].ink, 3);
  }
  draw_panels(ui, inside.cut_bottom(32));

  rect left = inside.cut_left(inside.w / 2 - 9);
  inside.cut_left(18);
  draw_field(ui, left.cut_top(56), note_field::chapter);
  draw_field(ui, left.cut_top(56), note_field::bookmark);
  draw_field(ui, left.cut_top(left.h * 0.56F), note_field::text);
  const float last_row = left.h;
  draw_field(ui, left, note_field::speaker);
  draw_field(ui, inside.cut_top(112), note_field::prompt);
  draw_field(ui, inside.cut_top(inside.h - last_row), note_field::choices);
  draw_field(ui, inside, note_field::why);
}

}  // namespace orrery::visualizer
