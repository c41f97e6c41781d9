// The whole visualizer, short of a window: it takes keys and a pointer, and builds frames.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "library.hpp"
#include "panels/start_screen.hpp"
#include "teaching/presenter.hpp"
#include "ui/canvas.hpp"
#include "workspace.hpp"

namespace orrery::visualizer {

// When the next frame is due, if no input comes first.
enum class pace : std::uint8_t { idle, now_and_then, at_once };

class app {
 public:
  // Makes the ImGui context, so there is one app at a time.
  app(library& traces, font_finder find_font);
  app(const app&) = delete;
  app& operator=(const app&) = delete;
  ~app();

  // Throws trace_error, and then leaves the app as it was.
  workspace& open(const std::string& path);

  // Throws std::runtime_error, and then leaves the app as it was.
  workspace& attach_to(int process, bool control);

  // Opens it and lists it as recent, or else says in the window why it can't.
  void offer(const std::string& path);

  // False while a note is unsaved, of which the window then warns.
  bool may_leave() { return !work_ || work_->room.may_leave(); }

  [[nodiscard]] bool is_editing() const { return !start_ && work_ && work_->room.is_editing(); }
  [[nodiscard]] bool is_presenting() const { return !start_ && work_ && work_->room.presenting; }

  void show_start_screen();
  void press(const key_press& pressed);

  // Leaves the frame in ImGui's draw data. `load_fonts` is called whenever the atlas has changed.
  pace build_frame(const frame_input& frame, float screen_scale,
                   const std::function<void()>& load_fonts);

  // While a process is on show, it may call for a frame at any time.
  [[nodiscard]] bool is_live() const { return !start_ && work_ && work_->live; }
  [[nodiscard]] bool has_news() const {
    return is_live() && !work_->search.is_open() && work_->live->has_news(work_->shown);
  }

  // The file, the step, the tab and the selection.
  [[nodiscard]] std::string title() const;

  // Null on the start screen.
  [[nodiscard]] workspace* work() { return start_ ? nullptr : work_.get(); }

  void change_zoom(int notches);

  bool dark = false;
  bool showing_keys = false;
  bool quitting = false;

 private:
  workspace& show(std::unique_ptr<reading> read, std::string name);
  void take(const recorded_lesson& choice);
  void draw(canvas& ui);
  void draw_panels(canvas& ui);
  void draw_message(canvas& ui);

  ImGuiContext* context_;
  library* traces_;
  fonts fonts_;
  std::unique_ptr<workspace> work_;
  std::optional<start_screen> start_;
  presenter slides_;
  std::string message_;
  int zoom_ = 0;
};

}  // namespace orrery::visualizer
