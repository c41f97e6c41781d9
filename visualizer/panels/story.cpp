#include "panels/story.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "replay/names.hpp"
#include "replay/outline.hpp"

namespace orrery::visualizer {

void story_tab::toggle_small_print() {
  every_event_ = !every_event_;
  followed_ = never;
}

void story_tab::reload(const replay::recording& run) {
  reader_ = replay::cursor(run);
  notable_.clear();
  lines_.clear();
}

const story_tab::line& story_tab::line_at(step_number step) {
  constexpr std::size_t most_kept = 5000;
  if (const auto known = lines_.find(step); known != lines_.end()) return known->second;
  if (lines_.size() > most_kept) lines_.clear();
  reader_.seek(step);
  const replay::task* actor = reader_.state().acting_task();
  return lines_[step] = {reader_.sentence(), actor != nullptr ? actor->id : task_id::none};
}

void story_tab::draw(canvas& ui, session& shown, rect tools, rect box) {
  constexpr float row_height = 23;
  const replay::recording& run = shown.run();
  if (notable_.empty()) {
    for (step_number step = 0; step < run.last_step();) {
      notable_.push_back(step = run.next_notable(step));
    }
  }
  if (text_button(ui, tools, every_event_ ? "every event" : "main events",
                  "Show or hide the runtime's small print (e)")) {
    toggle_small_print();
  }

  // The present row is that of the last step that has a row.
  const auto rows_so_far = static_cast<std::size_t>(
      every_event_
          ? shown.step()
          : std::upper_bound(notable_.begin(), notable_.end(), shown.step()) - notable_.begin());
  box.cut_top(4);
  box.h = std::floor(box.h / row_height) * row_height;
  if (std::exchange(followed_, shown.step()) != shown.step()) {
    scroll_.reveal((static_cast<double>(rows_so_far) - 3) * row_height, 6 * row_height);
  }
  const float step_width = ui.width(replay::with_commas(run.last_step()), face::small) + 24;
  const float time_width =
      ui.width(replay::format_time(run.time_at(run.last_step())), face::small) + 24;
  const std::size_t count = every_event_ ? run.last_step() : notable_.size();
  scroll_.rows(ui, box, count, row_height, [&](std::size_t index, rect row) {
    const step_number step = every_event_ ? static_cast<step_number>(index + 1) : notable_[index];
    const line& told = line_at(step);
    if (list_row(ui, row, index + 1 == rows_so_far)) shown.go_to(step);
    if (told.actor != task_id::none && told.actor == shown.selected().task) {
      ui.fill({row.x, row.y + 2, 3, row.h - 4}, ui.colours[tone::accent].solid);
    }
    ui.text(row.cut_left(step_width), replay::with_commas(step), face::small, ui.colours.muted,
            align::right);
    ui.text(row.cut_left(time_width), replay::format_time(run.time_at(step)), face::small,
            ui.colours.muted, align::right);
    row.cut_left(16);
    ui.text(row, told.sentence, face::body,
            step <= shown.step() && run.is_notable(step) ? ui.colours.text : ui.colours.muted);
  });
}

}  // namespace orrery::visualizer
