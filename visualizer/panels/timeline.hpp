// The whole run: a lane a task, nested by scope, with an arrow from each waker to the woken.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "panels/axis.hpp"

namespace orrery::visualizer {

class timeline_tab {
 public:
  void draw(canvas& ui, session& shown, axis& ruler, rect tools, rect box);
  void toggle_crowd(const session& shown);
  void reload() { listed_ = false; }
  float height_needed(const session& shown);

 private:
  void list_rows(const session& shown);
  void follow(const session& shown);
  void draw_row(canvas& ui, session& shown, const step_scale& scale, std::size_t index, rect label,
                rect lane);
  // Returns the steps at which a timer woke the task: those get a mark, and no arrow.
  std::vector<step_number> draw_wakes(canvas& ui, const session& shown, const step_scale& scale,
                                      std::size_t index, rect view) const;

  bool listed_ = false;
  std::size_t thread_lanes_ = 0;  // these come first
  std::vector<replay::outline_row> rows_;
  std::unordered_map<task_id, std::size_t> row_of_task_;
  std::map<std::size_t, std::vector<replay::head_count>> head_counts_;  // of the crowds seen so far
  std::unordered_map<task_id, std::vector<const replay::text_entry*>> exceptions_;
  std::set<task_id> unfolded_;
  task_id followed_{};
  float row_height_ = 0;
  scroller scroll_;
};

}  // namespace orrery::visualizer
