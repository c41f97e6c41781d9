// The visualizer with no window: it takes keys and clicks, and tells what text can be read, and
// where.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "app.hpp"
#include "platform/desktop_library.hpp"

namespace orrery::testing {

class screen {
 public:
  explicit screen(const std::string& trace);

  // On the start screen. Source files are looked for in this folder.
  explicit screen(attach::source_folder sources);

  visualizer::app& whole() { return app_; }
  visualizer::session& shown() { return app_.work()->shown; }

  // Each of these draws a frame afterwards.
  void type(std::u32string_view characters);
  void press(visualizer::key code, bool shift = false);
  void click(std::string_view text);
  void go_to(replay::step_number step);
  void resize(visualizer::point pixels);
  visualizer::pace draw(const visualizer::pointer_input& pointer = {});

  [[nodiscard]] bool shows(std::string_view part) const;
  [[nodiscard]] std::string all_text() const;

  // The middle of the last text drawn that is exactly this. Throws if there is none.
  [[nodiscard]] visualizer::point place_of(std::string_view text) const;

  // Says which texts lie on each other, or run off the side of their panel.
  [[nodiscard]] std::string faults() const;

  // The height, in pixels, of the smallest text.
  [[nodiscard]] float smallest_text() const;

  [[nodiscard]] static int vertices();

 private:
  visualizer::desktop_library library_;
  visualizer::app app_;
  visualizer::point pixels_{1280, 720};
  std::vector<visualizer::drawn_text> texts_;
};

}  // namespace orrery::testing
