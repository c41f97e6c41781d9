// The run in sentences, a row a step.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "session.hpp"
#include "ui/widgets.hpp"

namespace orrery::visualizer {

class story_tab {
 public:
  explicit story_tab(const replay::recording& run) : reader_(run) {}

  void draw(canvas& ui, session& shown, rect tools, rect box);
  void toggle_small_print();
  void reload(const replay::recording& run);

 private:
  struct line {
    std::string sentence;
    task_id actor{};
  };

  const line& line_at(step_number step);

  replay::cursor reader_;
  std::vector<step_number> notable_;
  std::map<step_number, line> lines_;  // those that have been in view
  bool every_event_ = false;
  step_number followed_ = never;
  scroller scroll_;
};

}  // namespace orrery::visualizer
