// All that exists at this step: tasks as cards that glide between columns, and the objects they
// use.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <utility>

#include "panels/stage_layout.hpp"
#include "ui/widgets.hpp"

namespace orrery::visualizer {

class stage_panel {
 public:
  void draw(canvas& ui, session& shown, rect box);

  // Only what stands under the tasks: sets, channels, locks and pools.
  void draw_objects(canvas& ui, session& shown, rect box);

 private:
  void rearrange(canvas& ui, const session& shown, point size);
  void draw_headings(canvas& ui, rect row) const;
  void draw_cards(canvas& ui, session& shown, rect view, point origin);

  stage_layout layout_;
  std::uint64_t version_ = 0;
  std::pair<step_number, selection> followed_{never, {}};
  point size_;
  std::unordered_map<task_id, rect> last_drawn_;
  std::unordered_map<task_id, rect> glide_from_;
  float glide_ = 1;  // from 0 to 1
  scroller scroll_;
};

}  // namespace orrery::visualizer
