#include "panels/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "replay/names.hpp"
#include "replay/outline.hpp"

namespace orrery::visualizer {
namespace {

using replay::finding;

void go_to_finding(session& shown, const finding& found) {
  shown.go_to(found.step);
  shown.select(found.task);
}

// Returns the height that it took.
float draw_card(canvas& ui, session& shown, const finding& found, rect card) {
  constexpr std::size_t most_lines = 6;
  const replay::finding_advice& advice = advice_for(found.kind);
  const std::string cure = fmt::format("{} See lesson {}.", advice.cure, advice.lesson);
  rect text = card.inset(10, 0);
  rect side = text.cut_left(std::min(200.F, text.w * 0.3F));
  text.w = std::min(text.w, 1100.F);  // longer lines are hard to read
  const float message_height = times(ui.wrap(found.message, face::body, text.w, most_lines).size(),
                                     canvas::line_height(face::body));
  const float cure_height = times(ui.wrap(cure, face::small, text.w, most_lines).size(),
                                  canvas::line_height(face::small));
  card.h = std::max(message_height + cure_height + 3, 42.F) + 16;
  if (!ui.visible(card)) return card.h;

  if (list_row(ui, card.inset(0, 1), found.step == shown.step())) go_to_finding(shown, found);
  rect heading{side.x, card.y + 7, side.w - 8, 22};
  chip_left(ui, heading, advice.title, tone::failure, icon::warning);
  ui.text({side.x + 2, card.y + 31, side.w - 10, 18},
          fmt::format("step {}, {}", replay::with_commas(found.step),
                      found.count > 1 ? "1st of " + replay::with_commas(found.count)
                                      : replay::format_time(shown.run().time_at(found.step))),
          face::small, ui.colours.muted);
  ui.paragraph({text.x, card.y + 8, text.w, message_height}, found.message, face::body,
               ui.colours.text, most_lines);
  ui.paragraph({text.x, card.y + 11 + message_height, text.w, cure_height}, cure, face::small,
               ui.colours.muted, most_lines);
  return card.h;
}

}  // namespace

void findings_tab::go_to_next(session& shown, bool backwards) {
  const std::vector<finding>& all = shown.findings();
  const auto later = std::partition_point(all.begin(), all.end(), [&](const finding& each) {
    return backwards ? each.step < shown.step() : each.step <= shown.step();
  });
  if (backwards && later != all.begin()) go_to_finding(shown, *(later - 1));
  if (!backwards && later != all.end()) go_to_finding(shown, *later);
}

void findings_tab::draw(canvas& ui, session& shown, rect tools, rect box) {
  const std::vector<finding>& all = shown.findings();
  if (!shown.is_checked()) {
    empty_note(ui, box, "Checking the run", "A long trace takes a moment.");
    return;
  }
  if (all.empty()) {
    empty_note(ui, box, "No findings",
               "No deadlock, blocked scheduler, lost result or the like shows in this run. "
               "orrery explore tries other schedules.");
    return;
  }
  ui.text_right(tools, "Click one to go to its step", face::small, ui.colours.muted);
  box = box.inset(0, 4);
  scroll_.update(ui, box, height_);
  const clipped inside(ui, box);
  const bool has_moved = std::exchange(followed_, shown.step()) != shown.step();
  float height = 0;
  for (const finding& each : all) {
    const float top = box.y + height - static_cast<float>(scroll_.offset());
    const float taken = draw_card(ui, shown, each, {box.x, top, box.w - scroller::bar_width, 0});
    if (has_moved && each.step == shown.step()) {
      scroll_.reveal(height, taken);
      ui.animate();
    }
    height += taken;
  }
  if (std::exchange(height_, height) != height) ui.animate();  // the scroll bar is a frame behind
}

void draw_finding_marks(canvas& ui, session& shown, const step_scale& scale, rect lane) {
  const clipped inside(ui, lane);
  const std::vector<finding>& all = shown.findings();
  float free_from = lane.x;
  for (auto each = all.begin(); each != all.end(); ++each) {
    const float x = scale.x_of(each->step);
    draw_mark(ui, scale, each->step, lane.centre().y, icon::warning, tone::failure, each->message);
    if (ui.clicked({x - 7, lane.y, 14, lane.h})) go_to_finding(shown, *each);

    // Its title goes after it, or else before.
    const std::string_view title = advice_for(each->kind).title;
    const float width = ui.width(title, face::small) + 2;
    const float next = std::min(
        lane.right(), each + 1 != all.end() ? scale.x_of((each + 1)->step) - 9 : lane.right());
    const float left = x + 10 + width <= next ? x + 10 : x - 10 - width;
    const bool fits = left >= free_from && left + width <= lane.right();
    if (fits)
      ui.text({left, lane.y, width, lane.h}, title, face::small, ui.colours[tone::failure].ink);
    free_from = std::max({free_from, x + 9, fits ? left + width + 4 : 0});
  }
}

}  // namespace orrery::visualizer
