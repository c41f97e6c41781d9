// One cancellation, drawn from the request down to the task that held it up.
//
// The cascade of a request takes no time and a slow clean-up takes few steps, so neither a clock
// nor a count of steps shows both. The line here is a blend of the two, labelled with times.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <unordered_set>
#include <vector>

#include "panels/lanes.hpp"
#include "replay/drains.hpp"

namespace orrery::visualizer {

class waterfall_view {
 public:
  waterfall_view(const session& shown, const replay::drain& cancellation);

  void draw(canvas& ui, session& shown, rect box);
  void toggle_crowd(const session& shown);

  // What it takes to show every row.
  float height_needed(const session& shown);

 private:
  // What a row says of its task, or of all its crowd.
  struct summary {
    step_number told = never;  // the first to be
    step_number began = never;
    step_number ended = 0;  // the last to
    std::size_t cancelled = 0;
    std::vector<replay::head_count> counts;
  };

  void list_rows(const session& shown);
  const summary& summary_of(std::size_t index);
  [[nodiscard]] std::string after(step_number step) const;
  [[nodiscard]] float middle_of(std::size_t line) const;

  void draw_heading(canvas& ui, rect& box) const;
  void draw_pause(canvas& ui, step_number step, rect room) const;
  void draw_ruler(canvas& ui, rect ruler) const;
  void draw_request(canvas& ui, session& shown, rect label, rect lane, rect result) const;
  void draw_operation(canvas& ui, const replay::drained_operation& drawn, rect label, rect lane,
                      rect result) const;
  void draw_row(canvas& ui, session& shown, std::size_t index, rect label, rect lane, rect result);
  void draw_task(canvas& ui, const session& shown, const replay::task_life& life,
                 const summary& facts, rect lane) const;
  void draw_arrow(canvas& ui, std::size_t index);

  const replay::drain* drain_;
  std::string asker_;
  replay::waterfall fall_;
  std::unordered_set<const replay::task_life*> critical_;
  step_scale scale_;
  std::vector<replay::outline_row> rows_;  // after the request's line and the operations' lines
  std::map<std::size_t, summary> summaries_;
  std::set<task_id> unfolded_;
  bool listed_ = false;
  bool placed_ = false;
  rect view_;
  float row_height_ = 0;
  scroller scroll_;
};

}  // namespace orrery::visualizer
