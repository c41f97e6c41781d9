#include "teaching/presenter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "replay/names.hpp"
#include "replay/outline.hpp"
#include "workspace.hpp"

namespace orrery::visualizer {
namespace {

constexpr float slide_gap = 5;

void draw_slide_heading(canvas& ui, const session& shown, rect row) {
  const replay::lecture& whole = shown.run().lecture();
  const auto done = std::distance(whole.notes.begin(), whole.notes.upper_bound(shown.step()));
  row = row.inset(4, 0);
  if (!whole.notes.empty())
    chip_right(ui, row, fmt::format("{} / {}", done, whole.notes.size()), tone::accent);
  row.cut_right(4);
  ui.text_right(row, replay::format_time(shown.now().time), face::strong, ui.colours.text, 10);
  ui.text_right(row, "step " + replay::with_commas(shown.step()), face::body, ui.colours.muted, 10);
  if (shown.now().in_doubt()) chip_right(ui, row, "events were lost", tone::failure);
  std::string_view name = whole.chapter_at(shown.step());
  if (name.empty()) name = whole.title.empty() ? shown.name() : whole.title;
  ui.text_left(row, replay::printable(name), face::heading, ui.colours.text, 10);
  if (const replay::note* here = whole.at(shown.step()))
    ui.text(row, replay::printable(here->bookmark), face::body, ui.colours[tone::accent].ink);
}

// It has the room of two lines whether or not it needs them, so that the panel holds still.
void draw_slide_sentence(canvas& ui, const session& shown, rect box) {
  ui.fill(box, ui.colours[tone::accent].wash, 8);
  box = box.inset(10, 0);
  const std::string& title = shown.run().lecture().title;
  const bool is_title = shown.step() == 0 && !title.empty();
  const std::string sentence = is_title ? replay::printable(title) : shown.here().sentence();
  if (ui.width(sentence, face::sentence) <= box.w) {
    ui.text(box, sentence, is_title ? face::heading : face::sentence, ui.colours.text);
    return;
  }
  const std::size_t lines = ui.wrap(sentence, face::body, box.w, 2).size();
  ui.paragraph(box.middle(times(lines, canvas::line_height(face::body))), sentence, face::body,
               ui.colours.text, 2);
}

}  // namespace

float slide_scale(point pixels, int zoom) {
  const float largest = std::min(pixels.x / 600, pixels.y / 411);
  return std::max(
      0.5F, std::floor(largest * std::pow(1.1F, static_cast<float>(std::min(zoom, 1))) * 20) / 20);
}

void presenter::draw(canvas& ui, workspace& work, rect box) {
  session& shown = work.shown;
  box = box.inset(slide_gap, slide_gap);
  if (!work.room.only_panel.empty()) return work.draw_alone(ui, work.room.only_panel, box);
  draw_slide_heading(ui, shown, box.cut_top(24));
  box.cut_top(3);
  draw_slide_sentence(ui, shown, box.cut_top(42));
  box.cut_top(slide_gap);

  constexpr float stage_width = 466;
  constexpr point padding{10, 8};
  const std::string_view name = work.room.slide_panel();
  const auto fill = [&](page& sheet) { work.room.notes.fill_slide(sheet); };
  const float needed = page::measure(ui, shown, box.w - padding.x - scroller::bar_width - 1, fill);
  if (needed > 0) {
    // The stage wants height, and the other panels want width.
    const bool is_beside = (name == "stage" || name == "output") && box.w > stage_width + 230;
    rect card = is_beside ? box.cut_right(std::max(box.w * 0.33F, box.w - stage_width - 60))
                          : box.cut_bottom(std::min(needed + 2 * padding.y, box.h * 0.6F));
    is_beside ? box.cut_right(slide_gap) : box.cut_bottom(slide_gap);
    panel(ui, card);
    card.cut_left(padding.x);
    page::scrolled(ui, shown, scroll_, card.inset(0, padding.y - 0.5F), fill);
  }
  work.draw_alone(ui, name, box);
}

}  // namespace orrery::visualizer
