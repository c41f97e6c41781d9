// The panels around one open trace, and where each of them goes.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "panels/drains.hpp"
#include "panels/findings.hpp"
#include "panels/inspector.hpp"
#include "panels/live_bar.hpp"
#include "panels/search_box.hpp"
#include "panels/slots.hpp"
#include "panels/source.hpp"
#include "panels/stage.hpp"
#include "panels/story.hpp"
#include "panels/tasks.hpp"
#include "panels/timeline.hpp"
#include "session.hpp"
#include "teaching/classroom.hpp"

namespace orrery::visualizer {

enum class tab : std::uint8_t { timeline, slots, drains, findings, story, tasks };
inline constexpr std::array<std::string_view, 6> tab_names{"Timeline", "Slots", "Drains",
                                                           "Findings", "Story", "Tasks"};

class workspace {
 public:
  workspace(std::unique_ptr<reading> read, std::string name);

  // Between frames: takes a live process's news, and lets what was asked for take effect.
  void settle(float seconds);

  void step_forward(bool every_event);

  // The bar has room left for this by the app's own buttons.
  void draw(canvas& ui, rect bar, rect box);

  // One panel or tab, by its name in lower case.
  void draw_alone(canvas& ui, std::string_view name, rect box);

  void toggle_crowd();
  void focus_next_panel(bool backwards);
  void scroll_focused_panel(float notches) { key_scroll_ += notches; }

  session shown;
  tab open_tab = tab::timeline;
  bool tabs_fill_window = false;

  axis ruler;
  search_box search;
  source_panel source;
  drains_tab drains;
  story_tab story;
  tasks_tab tasks;
  std::optional<live_bar> live;
  classroom room{shown, live};

 private:
  enum class place : std::uint8_t { tabs, side, source, stage, inspector, output, count };

  template <class Draw>
  void draw_panel(canvas& ui, place which, rect box, Draw draw);
  [[nodiscard]] std::string caveat() const;
  float tabs_height(float room);
  void draw_top_row(canvas& ui, rect row);
  void draw_tabs(canvas& ui, rect box);
  void draw_tab(canvas& ui, tab drawn, rect bar, rect inside);

  stage_panel stage_;
  inspector_panel inspector_;
  output_panel output_;
  timeline_tab timeline_;
  slots_tab slots_;
  findings_tab findings_;

  float least_stage_width_;
  // Each is 0 until its gap is dragged, and until then the contents decide.
  float tabs_share_ = 0;    // of the height
  float source_share_ = 0;  // of the width
  const float* dragged_ = nullptr;
  place focus_ = place::tabs;
  float key_scroll_ = 0;
};

}  // namespace orrery::visualizer
