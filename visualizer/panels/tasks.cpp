#include "panels/tasks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "panels/looks.hpp"
#include "replay/names.hpp"
#include "replay/outline.hpp"

namespace orrery::visualizer {
namespace {

using replay::task_column;

constexpr float task_row_height = 23;

bool is_figure(task_column column) {
  return column >= task_column::how_long;
}

// Calls draw(column, box) for each cell of a row.
template <class Draw>
void each_cell(rect row, Draw draw) {
  row = row.inset(8, 0);
  draw(task_column::name, row.cut_left(std::clamp(row.w * 0.18F, 110.F, 300.F)));
  draw(task_column::state, row.cut_left(78));
  draw(task_column::resumes, row.cut_right(84));
  for (const task_column column : {task_column::ready, task_column::running, task_column::how_long})
    draw(column, row.cut_right(108));
  draw(task_column::waiting_for, row);
}

}  // namespace

void tasks_tab::sort_by(task_column column) {
  query_.descending = column == query_.order ? !query_.descending : is_figure(column);
  query_.order = column;
}

void tasks_tab::sort_by_next_column() {
  const auto next = (static_cast<std::size_t>(query_.order) + 1) % replay::task_column_names.size();
  sort_by(static_cast<task_column>(next));
}

void tasks_tab::follow(const session& shown) {
  query_.words = filter.text();
  if (version_ == shown.version() && listed_ == query_) return;
  version_ = shown.version();
  if (std::exchange(listed_, query_) != query_) scroll_.reveal_row(0, task_row_height);
  rows_ = replay::task_table(shown.run(), shown.now(), query_);
  if (std::exchange(followed_, shown.selected().task) == shown.selected().task) return;
  const auto chosen = std::find_if(rows_.begin(), rows_.end(),
                                   [this](const auto& row) { return row.now->id == followed_; });
  if (chosen != rows_.end())
    scroll_.reveal_row(static_cast<std::size_t>(chosen - rows_.begin()), task_row_height);
}

void tasks_tab::draw_headings(canvas& ui, rect row) {
  ui.fill({row.x, row.bottom() - 1, row.w, 1}, ui.colours.border);
  row.cut_right(scroller::bar_width);
  each_cell(row, [&](task_column column, rect cell) {
    const bool is_sorted = column == query_.order;
    std::string name(replay::task_column_names[static_cast<std::size_t>(column)]);
    if (is_sorted) name += query_.descending ? " ↓" : " ↑";
    ui.text(cell, name, face::small_strong,
            is_sorted || ui.hovered(cell) ? ui.colours.text : ui.colours.muted,
            is_figure(column) ? align::right : align::left);
    if (ui.hovered(cell)) ui.tooltip("Sort by this column (o for the next, O to reverse)");
    if (ui.clicked(cell)) sort_by(column);
  });
}

void tasks_tab::draw(canvas& ui, session& shown, rect tools, rect box) {
  follow(shown);
  filter.draw(ui, tools.cut_right(std::min(220.F, tools.w * 0.6F)).middle(26), "Filter");
  tools.cut_right(12);
  ui.text_right(tools,
                replay::count_of(rows_.size(), "task") + (query_.words.empty() ? "" : " found"),
                face::small, ui.colours.muted);
  draw_headings(ui, box.cut_top(26));
  if (rows_.empty()) {
    empty_note(
        ui, box,
        query_.words.empty() ? "No task is under way at this step" : "No task fits the filter", "");
    return;
  }
  box.cut_top(2);
  box.h = std::floor(box.h / task_row_height) * task_row_height;
  scroll_.rows(ui, box, rows_.size(), task_row_height, [&](std::size_t index, rect row) {
    const replay::task_figures& task = rows_[index];
    if (list_row(ui, row, task.now->id == shown.selected().task)) shown.select(task.now->id);
    each_cell(row, [&](task_column column, rect cell) {
      const std::string text = replay::cell_of(shown.run(), shown.now(), task, column);
      colour ink = text == "unknown" ? ui.colours.muted : ui.colours.text;
      if (column == task_column::state) ink = ui.colours[tone_of(task.now->state)].ink;
      if (!is_figure(column)) cell.cut_right(8);
      ui.text(cell, text, column == task_column::name ? face::strong : face::body, ink,
              is_figure(column) ? align::right : align::left);
    });
  });
}

}  // namespace orrery::visualizer
