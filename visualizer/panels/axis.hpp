// The zoomable ruler over the Timeline and the Slots tabs, by steps or by time.
#pragma once

#include "panels/lanes.hpp"

namespace orrery::visualizer {

class axis {
 public:
  static constexpr float ruler_height = 22;

  explicit axis(const replay::recording& run);

  void reload(const replay::recording& run);

  [[nodiscard]] const step_scale& scale() const { return scale_; }

  void zoom(double factor, step_number around);
  void pan(double screens);
  void show_all();
  void toggle_time();

  // The buttons, from the right of the tab bar.
  void draw_tools(canvas& ui, const session& shown, rect& row);

  // Takes the pointer, and draws the ruler along the top of `area`. Call it before the lanes.
  void begin(canvas& ui, session& shown, rect area);

  // Draws the playhead faintly over the lanes, and takes a click that no lane took.
  void end(canvas& ui, session& shown) const;

 private:
  void zoom_at(double factor, double fixed);
  void draw_ruler(canvas& ui, const session& shown) const;

  step_scale scale_;
  rect area_;
  step_number followed_ = 0;
};

}  // namespace orrery::visualizer
