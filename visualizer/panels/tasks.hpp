// The tasks of this step as a table, which can be sorted and searched.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "replay/task_table.hpp"
#include "session.hpp"
#include "ui/text_field.hpp"

namespace orrery::visualizer {

class tasks_tab {
 public:
  void draw(canvas& ui, session& shown, rect tools, rect box);
  void sort_by_next_column();
  void reverse_order() { query_.descending = !query_.descending; }

  text_field filter;

 private:
  void sort_by(replay::task_column column);
  void follow(const session& shown);
  void draw_headings(canvas& ui, rect row);

  replay::task_query query_;
  replay::task_query listed_;  // what the rows were made for
  std::uint64_t version_ = 0;
  std::vector<replay::task_figures> rows_;
  task_id followed_{};
  scroller scroll_;
};

}  // namespace orrery::visualizer
