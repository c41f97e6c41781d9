#include "teaching/classroom.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "replay/names.hpp"

namespace orrery::visualizer {
namespace {

constexpr std::array<std::pair<side_page, std::string_view>, 4> side_pages{
    {{side_page::lesson, "Lesson"},
     {side_page::notes, "Notes"},
     {side_page::predict, "Predict"},
     {side_page::scheduler, "Be the scheduler"}}};

}  // namespace

classroom::classroom(session& shown, std::optional<live_bar>& live)
    : shown_(&shown), live_(&live), lesson_(shown.run()) {}

void classroom::keep_notes_in(library& traces, const std::string& path) {
  traces_ = &traces;
  home_ = {path, shown_->run().info().fingerprint};
}

void classroom::settle(float seconds) {
  const bool was_playing = shown_->playing();
  shown_->settle(seconds);
  if (side_ == side_page::predict && !presenting) predictor_.follow(*shown_, was_playing);
  if (side_ == side_page::scheduler && *live_) {
    game_.follow(*shown_, **live_);
    shown_->settle(0);
  }
}

bool classroom::offers(side_page which) const {
  switch (which) {
    case side_page::none: return true;
    case side_page::lesson: return !lesson_.empty();
    case side_page::scheduler: return *live_ && (*live_)->takes_orders();
    default: return !*live_;
  }
}

void classroom::show(side_page which) {
  if (offers(which)) side_ = which;
}

void classroom::show_next_page() {
  do {
    side_ = side_ == side_page::scheduler ? side_page::none
                                          : static_cast<side_page>(static_cast<int>(side_) + 1);
  } while (!offers(side_));
}

void classroom::show_what_it_carries() {
  show(shown_->run().lecture().notes.empty() ? side_page::lesson : side_page::notes);
}

classroom::open_question classroom::question_on_show() {
  const step_number step = shown_->step();
  if (side_ == side_page::predict && !presenting) {
    const replay::question* asked = predictor_.question_at(step);
    return asked != nullptr ? open_question{asked, &predictor_.attempt_at(step)} : open_question{};
  }
  const std::optional<step_number> noted = note_in_force(*shown_);
  if (!noted || (!presenting && (side_ != side_page::notes || noted != step))) return {};
  const replay::question& asked = shown_->run().lecture().notes.at(*noted).asks;
  return asked.prompt.empty() ? open_question{} : open_question{&asked, &notes.attempt_at(*noted)};
}

bool classroom::click(bool backwards) {
  const auto [asked, tried] = question_on_show();
  if (asked != nullptr && !backwards && !tried->is_revealed && asked->has_answer())
    return tried->is_revealed = true;
  if (side_ == side_page::predict && !presenting) {
    if (!backwards) predictor_.go_on(*shown_);
    return !backwards;
  }
  // Going back takes an answer away again, as it would on a slide.
  if (asked != nullptr && backwards && presenting && tried->is_revealed) {
    *tried = {};
    return true;
  }
  return go_to_note(*shown_, backwards, false);
}

bool classroom::answer(const key_press& pressed) {
  if (pressed.control || pressed.character < '1' || pressed.character > '9') return false;
  const std::size_t index = pressed.character - '1';
  if (side_ == side_page::scheduler && *live_ && !(*live_)->status().has_ended) {
    game_.pick(*shown_, **live_, index);
    return true;
  }
  const auto [asked, tried] = question_on_show();
  if (asked == nullptr || tried->is_revealed || asked->choices.empty()) return false;
  tried->pick(*asked, index);
  return true;
}

void classroom::edit_note() {
  if (traces_ == nullptr) return;
  presenting = false;
  side_ = side_page::notes;
  shown_->go_to(shown_->step());  // and stops playing
  editor_.emplace(*shown_, [this](step_number step, const replay::note& written, bool as_copy) {
    save(step, written, as_copy);
  });
}

void classroom::save(step_number step, const replay::note& written, bool as_copy) {
  replay::lecture changed = shown_->run().lecture();
  changed.notes[step] = written;
  if (written == replay::note{}) changed.notes.erase(step);
  changed.is_unreadable = changed.is_unreadable && !as_copy;
  home_ = as_copy ? traces_->save_copy(home_.path, shown_->run(), changed)
                  : traces_->save_notes(home_, changed);
  shown_->set_lecture(std::move(changed));
  notes.forget(step);
  const std::size_t name = as_copy ? 0 : home_.path.rfind('/') + 1;
  notice_ = "saved in " + replay::printable(home_.path.substr(name));
}

void classroom::type(const key_press& pressed) {
  if (editor_) editor_->press(pressed);
}

void classroom::paste(std::string_view text) {
  if (editor_) editor_->paste(text);
}

bool classroom::may_leave() {
  return !editor_ || editor_->is_finished() || editor_->may_close();
}

std::string_view classroom::slide_panel() const {
  const std::optional<step_number> noted = note_in_force(*shown_);
  if (!turned_to_.empty() && turned_at_ == noted) return turned_to_;
  const std::string_view wanted =
      noted ? shown_->run().lecture().notes.at(*noted).panel : std::string_view();
  const auto& known = replay::note_panels;
  return std::count(known.begin(), known.end(), wanted) != 0 ? wanted : known.front();
}

void classroom::show_next_panel() {
  const auto& all = replay::note_panels;
  const auto present = std::find(all.begin(), all.end(), slide_panel()) - all.begin();
  turned_to_ = all[static_cast<std::size_t>(present + 1) % all.size()];
  turned_at_ = note_in_force(*shown_);
}

std::string classroom::summary() const {
  if (editor_ && !editor_->is_finished()) return fmt::format(" · {}", editor_->summary());
  if (side_ == side_page::scheduler) return " · " + game_.summary();
  if (side_ == side_page::predict && !presenting) return " · " + predictor_.summary(shown_->step());
  std::string text = presenting ? " · presenting" : "";
  if (!presenting && side_ != side_page::notes) return text;
  const replay::lecture& whole = shown_->run().lecture();
  if (const auto chapter = whole.chapter_at(shown_->step()); !chapter.empty())
    text += " · " + replay::printable(chapter);
  if (const replay::note* here = whole.at(shown_->step());
      here != nullptr && !here->asks.prompt.empty())
    text += fmt::format(" · {}", verdict_of(here->asks, notes.attempt_so_far(shown_->step())));
  return notice_.empty() || presenting ? text : text + " · " + notice_;
}

void classroom::draw_button(canvas& ui, rect& bar) {
  const auto first = std::find_if(side_pages.begin(), side_pages.end(),
                                  [this](const auto& each) { return offers(each.first); });
  if (first == side_pages.end() || side_ != side_page::none) return;
  if (text_button(ui, bar, first->second, "Open the side panel (L)")) show(first->first);
}

void classroom::draw_note_buttons(canvas& ui, rect row) {
  row.cut_right(4);
  const bool has_note = shown_->run().lecture().at(shown_->step()) != nullptr;
  if (text_button(ui, row, "present", "Large type, for a projector (P)")) presenting = true;
  if (text_button(ui, row, has_note ? "edit" : "add a note", "On this step (N)")) edit_note();
  ui.text(row, notice_, face::small, ui.colours[tone::running].ink);
}

void classroom::draw_side(canvas& ui, rect box) {
  rect inside = panel(ui, box);
  rect bar = tab_bar(ui, inside);
  if (text_button(ui, bar, "×", "Close this panel. L opens it again.")) side_ = side_page::none;
  for (const auto& [which, name] : side_pages) {
    if (offers(which) && tab_label(ui, bar, name, which == side_)) side_ = which;
  }
  inside.cut_left(12);
  inside.cut_top(10);
  inside.cut_bottom(4);
  if (side_ == side_page::lesson) lesson_.draw(ui, *shown_, inside);
  if (side_ == side_page::predict) predictor_.draw(ui, *shown_, inside);
  if (side_ == side_page::scheduler && *live_) game_.draw(ui, *shown_, **live_, inside);
  if (side_ != side_page::notes) return;
  draw_note_buttons(ui, inside.cut_bottom(34));
  notes.draw(ui, *shown_, inside);
}

void classroom::draw_editor(canvas& ui) {
  if (editor_) editor_->draw(ui);
}

}  // namespace orrery::visualizer
