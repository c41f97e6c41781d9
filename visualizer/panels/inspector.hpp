// All that is known of the selected task or object, the watched values, and the program's output.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "panels/looks.hpp"
#include "replay/why.hpp"

namespace orrery::visualizer {

// One entry of the inspector. A click on it follows whichever links it has.
struct fact {
  std::string label;  // empty where it goes on from the entry above
  std::string text;
  selection link;
  step_number step = 0;
};

struct dossier {
  std::string title;
  std::vector<badge> badges;
  replay::wait_chain waits;  // empty where a task's wait leads to no other task
  std::vector<fact> facts;
};

// Of what is selected, or else of the task at work, or else of the run as a whole.
dossier dossier_of(const session& shown);

class inspector_panel {
 public:
  void draw(canvas& ui, session& shown, rect box);

 private:
  dossier dossier_;
  std::uint64_t version_ = 0;
  float height_ = 0;
  scroller scroll_;
};

class output_panel {
 public:
  void draw(canvas& ui, session& shown, rect box);

 private:
  std::size_t lines_ = 0;
  scroller scroll_;
};

}  // namespace orrery::visualizer
