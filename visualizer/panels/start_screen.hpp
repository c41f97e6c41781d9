// What the window shows with no trace open: lessons, recent traces, and running processes.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "library.hpp"
#include "ui/widgets.hpp"

namespace orrery::visualizer {

class start_screen {
 public:
  explicit start_screen(library& traces);

  void press(const key_press& pressed);
  void draw(canvas& ui, rect box);

  [[nodiscard]] bool is_recording() const { return recording_.has_value(); }

  // A trace that the user has chosen, or a lesson's once it is recorded. Each is given once.
  std::optional<recorded_lesson> take_choice();

 private:
  enum list : std::uint8_t { lessons, recent, processes };

  [[nodiscard]] std::size_t length_of(list which) const;
  void choose(list which, std::size_t index);
  void draw_list(canvas& ui, list which, rect box);

  library* traces_;
  std::vector<lesson_entry> lessons_;
  std::vector<std::string> recent_;
  std::vector<process_entry> processes_;
  list focus_ = lessons;
  std::size_t index_ = 0;
  std::optional<std::size_t> recording_;
  std::optional<recorded_lesson> choice_;
  std::array<scroller, 3> scrolls_;
};

}  // namespace orrery::visualizer
