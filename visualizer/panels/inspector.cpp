#include "panels/inspector.hpp"

#include <cmath>
#include <utility>

#include "panels/wait_diagram.hpp"
#include "replay/names.hpp"

namespace orrery::visualizer {
namespace {

// Returns the height that it took.
float draw_fact(canvas& ui, session& shown, const fact& drawn, rect row) {
  constexpr std::size_t most_lines = 5;
  const float space = drawn.label.empty() ? 0 : 4;
  row.y += space;
  row.h = canvas::line_height(face::small);
  ui.paragraph(row.cut_left(66), drawn.label, face::small, ui.colours.muted, 1);
  const bool is_link = drawn.link != selection{} || drawn.step != 0;
  row.h = ui.paragraph(row, drawn.text, face::small,
                       is_link ? ui.colours[tone::accent].ink : ui.colours.text, most_lines);
  if (is_link && ui.hovered(row)) {
    ui.fill(row.inset(-3, 0), faded(ui.colours[tone::accent].solid, 0.12F), 4);
  }
  if (is_link && ui.clicked(row)) {
    if (drawn.link.task != task_id::none) shown.select(drawn.link.task);
    if (drawn.link.object != object_id::none) shown.select(drawn.link.object);
    if (drawn.step != 0) shown.go_to(drawn.step);
  }
  return row.h + space;
}

}  // namespace

void inspector_panel::draw(canvas& ui, session& shown, rect box) {
  if (std::exchange(version_, shown.version()) != shown.version()) dossier_ = dossier_of(shown);
  rect view = panel(ui, box);
  ui.text(view.cut_top(30).inset(10, 0), dossier_.title, face::strong, ui.colours.text);
  view.cut_bottom(4);
  scroll_.update(ui, view, height_);

  const clipped inside(ui, view);
  const float top = view.y - static_cast<float>(scroll_.offset());
  const rect first_row{view.x + 10, top, view.w - 10 - scroller::bar_width, 22};
  rect row = first_row;
  for (const badge& each : dossier_.badges) {
    if (row.x > first_row.x && chip_width(ui, each.label, each.mark) > row.w) {
      row = first_row.moved(0, row.bottom() - top);
    }
    chip_left(ui, row, each.label, each.shade, each.mark);
  }
  float height = dossier_.badges.empty() ? 0 : row.bottom() - top;
  if (!dossier_.waits.links.empty())
    height += 6 + draw_wait_diagram(ui, shown, dossier_.waits, first_row.moved(0, height + 4));
  for (const fact& each : dossier_.facts) {
    const float fact_top = top + height;
    height += draw_fact(ui, shown, each, first_row.moved(0, height));
    if (fact_top < view.bottom() && top + height > view.bottom()) {
      // The edge would cut a line of this one in half.
      const float line = canvas::line_height(face::small);
      const float hidden = std::ceil((top + height - view.bottom()) / line) * line;
      ui.fill({view.x + 4, top + height - hidden, first_row.w + 6, hidden}, ui.colours.panel);
    }
  }
  if (std::exchange(height_, height) != height) ui.animate();  // the scroll bar is a frame behind
}

void output_panel::draw(canvas& ui, session& shown, rect box) {
  constexpr float row_height = 18;
  rect view = panel(ui, box);
  const rect heading = panel_heading(ui, view, "OUTPUT");
  const auto& output = shown.past().output;
  const std::size_t lines = replay::count_until(output, shown.step());
  ui.text(heading, lines == 0 ? "nothing yet" : replay::count_of(lines, "line"), face::small,
          ui.colours.muted, align::right);
  if (std::exchange(lines_, lines) != lines) scroll_.reveal_row(lines, row_height);
  view.h = std::floor((view.h - 2) / row_height) * row_height;
  scroll_.rows(ui, view, lines, row_height, [&](std::size_t index, rect row) {
    const replay::text_entry& line = output[index];
    row.cut_left(4);
    if (list_row(ui, row, line.step == shown.step())) {
      shown.go_to(line.step);
      shown.select(line.task);
    }
    row.cut_left(6);
    ui.text(row, replay::printable(line.text), face::small, ui.colours.text);
  });
}

}  // namespace orrery::visualizer
