#include "teaching/lectern.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "replay/lookup.hpp"
#include "replay/names.hpp"

namespace orrery::visualizer {
namespace {

constexpr float outline_row = 24;

std::string outline_label(const replay::note& listed) {
  for (const std::string* text :
       {&listed.chapter, &listed.bookmark, &listed.asks.prompt, &listed.text, &listed.speaker}) {
    std::string label = replay::first_line_of(*text);
    label.erase(std::remove_if(label.begin(), label.end(),
                               [](char each) { return each == '`' || each == '*'; }),
                label.end());
    if (!label.empty()) return label;
  }
  return replay::printable(listed.panel);
}

}  // namespace

std::optional<step_number> note_in_force(const session& shown) {
  const auto& notes = shown.run().lecture().notes;
  const auto after = notes.upper_bound(shown.step());
  if (after == notes.begin()) return std::nullopt;
  return std::prev(after)->first;
}

bool go_to_note(session& shown, bool backwards, bool landmarks_only) {
  const auto& notes = shown.run().lecture().notes;
  const auto go_to_first = [&](auto from, auto to) {
    const auto found = std::find_if(from, to, [&](const auto& each) {
      return each.first <= shown.run().last_step() &&
             (!landmarks_only || !each.second.chapter.empty() || !each.second.bookmark.empty());
    });
    if (found != to) shown.go_to(found->first);
    return found != to;
  };
  return backwards ? go_to_first(std::make_reverse_iterator(notes.lower_bound(shown.step())),
                                 notes.rend())
                   : go_to_first(notes.upper_bound(shown.step()), notes.end());
}

attempt lectern::attempt_so_far(step_number step) const {
  const attempt* tried = replay::lookup(attempts_, step);
  return tried != nullptr ? *tried : attempt{};
}

void lectern::fill_slide(page& sheet) {
  fill(sheet, true);
}

void lectern::fill(page& sheet, bool is_slide) {
  const std::optional<step_number> step = note_in_force(sheet.shown);
  if (!step) return;
  const replay::lecture& whole = sheet.shown.run().lecture();
  const replay::note& note = whole.notes.at(*step);
  const theme& colours = sheet.ui.colours;
  if (!is_slide) {
    const std::string_view chapter = whole.chapter_at(*step);
    sheet.prose(chapter.empty() ? whole.title : chapter, colours.text, face::heading);
    sheet.prose(
        fmt::format("On step {}{}{}", *step, note.bookmark.empty() ? "" : " · ", note.bookmark),
        colours.muted, face::small);
    sheet.gap(8);
  }
  // On a slide, the answer takes the room of the words that led up to the question.
  if (!is_slide || !attempt_so_far(*step).is_revealed) sheet.prose(note.text, colours.text);
  if (!note.asks.prompt.empty()) {
    if (sheet.height() > 0 && !note.text.empty()) sheet.gap(6);
    draw_question(sheet, note.asks, attempts_[*step], is_slide);
  }
  if (is_slide || note.speaker.empty()) return;
  sheet.gap(10);
  sheet.aside("FOR THE SPEAKER", note.speaker, tone::shield);
}

void lectern::draw_outline(canvas& ui, session& shown, rect box) {
  const auto& notes = shown.run().lecture().notes;
  const std::optional<step_number> in_force = note_in_force(shown);
  if (std::exchange(drawn_, in_force) != in_force && in_force) {
    note_scroll_ = {};
    outline_scroll_.reveal_row(
        static_cast<std::size_t>(std::distance(notes.begin(), notes.find(*in_force))), outline_row);
  }
  outline_scroll_.rows(ui, box, notes.size(), outline_row, [&](std::size_t index, rect row) {
    const auto& [step, listed] = *std::next(notes.begin(), static_cast<std::ptrdiff_t>(index));
    if (list_row(ui, row, step == in_force)) shown.go_to(step);
    row = row.inset(6, 0);
    ui.text_right(row, std::to_string(step), face::small, ui.colours.muted);
    if (!listed.asks.prompt.empty()) chip_right(ui, row, "?", tone::ready);
    if (listed.chapter.empty()) {
      const rect margin = row.cut_left(16);
      if (!listed.bookmark.empty())
        draw_icon(ui, icon::flag, margin.moved(-5, 0).centre(), ui.colours[tone::accent].solid);
    }
    ui.text(row, outline_label(listed), listed.chapter.empty() ? face::small : face::small_strong,
            ui.colours.text);
  });
}

void lectern::draw(canvas& ui, session& shown, rect box) {
  const std::size_t count = shown.run().lecture().notes.size();
  if (count == 0) {
    empty_note(ui, box, "No notes yet",
               "Press N to put a note, a bookmark, a chapter or a question on this step.");
    return;
  }
  const auto rows = std::min(count, static_cast<std::size_t>(box.h * 0.28F / outline_row));
  draw_outline(ui, shown, box.cut_bottom(times(rows, outline_row)));
  const rect rule = box.cut_bottom(11).middle(1);
  ui.fill({rule.x, rule.y, rule.w - scroller::bar_width, 1}, ui.colours.border);
  if (!note_in_force(shown))
    empty_note(ui, box, replay::count_of(count, "note"), "Page Down goes to the first.");
  page::scrolled(ui, shown, note_scroll_, box, [&](page& sheet) { fill(sheet, false); });
}

}  // namespace orrery::visualizer
