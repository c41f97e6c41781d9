#include "app.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "actions.hpp"
#include "replay/names.hpp"

namespace orrery::visualizer {
namespace {

// A large window draws the same things larger, and a small one gives up size before it gives up
// room.
float scale_for(point pixels, float screen_scale, int zoom) {
  const float filling = std::min(pixels.x / 1600, pixels.y / 900);
  const float wanted = std::max(screen_scale, filling) * std::pow(1.1F, static_cast<float>(zoom));
  const float largest = std::min(pixels.x / 960, pixels.y / 560);
  return std::max(0.5F, std::floor(std::min(wanted, largest) * 20 + 0.01F) / 20);
}

}  // namespace

app::app(library& traces, font_finder find_font)
    : context_(ImGui::CreateContext()), traces_(&traces), fonts_(std::move(find_font)) {
  ImGui::GetIO().IniFilename = nullptr;
}

app::~app() {
  ImGui::DestroyContext(context_);
}

workspace& app::open(const std::string& path) {
  replay::recording run = replay::recording::open(path);
  traces_->add_sources(run);
  workspace& work = show(std::make_unique<reading>(std::move(run), 0),
                         replay::printable(path.substr(path.rfind('/') + 1)));
  work.room.keep_notes_in(*traces_, path);
  work.room.show_what_it_carries();
  return work;
}

workspace& app::attach_to(int process, bool control) {
  std::unique_ptr<live_process> attached = traces_->attach_to(process, control);
  live_edition first = attached->take_edition();
  workspace& work = show(std::move(first.read), attached->name());
  work.live.emplace(std::move(attached), std::move(first));
  if (work.shown.run().info().begins_late) work.open_tab = tab::tasks;
  return work;
}

void app::take(const recorded_lesson& choice) {
  message_ = choice.errors;
  if (!choice.trace.empty()) offer(choice.trace);
  try {
    if (choice.process != 0) attach_to(choice.process, false);
  } catch (const std::runtime_error& error) {
    message_ = error.what();
  }
}

workspace& app::show(std::unique_ptr<reading> read, std::string name) {
  work_ = std::make_unique<workspace>(std::move(read), std::move(name));
  if (start_) traces_->cancel_recording();
  start_.reset();
  message_.clear();
  return *work_;
}

void app::offer(const std::string& path) {
  if (!may_leave()) return;
  try {
    open(path);
    traces_->remember(path);
  } catch (const replay::trace_error& error) {
    message_ = error.what();
  }
}

void app::show_start_screen() {
  if (!start_ && may_leave()) start_.emplace(*traces_);
}

void app::change_zoom(int notches) {
  zoom_ = std::clamp(zoom_ + notches, -4, 8);
}

void app::press(const key_press& pressed) {
  // A key acts on what the keys before it did, whether or not a frame came between them.
  if (work_) work_->room.settle(0);
  const bool quits = pressed.control && pressed.character == 'q';
  if (is_editing() && !quits) return work_->room.type(pressed);
  if (pressed.control && perform(*this, pressed)) return;
  if (!message_.empty() || showing_keys) {
    message_.clear();
    showing_keys = false;
  } else if (work() != nullptr && work_->search.is_open()) {
    work_->search.press(work_->shown, pressed);
  } else if (work() != nullptr && work_->open_tab == tab::tasks && work_->tasks.filter.is_open()) {
    work_->tasks.filter.press(pressed);
  } else if (work() != nullptr && work_->room.answer(pressed)) {
    return;
  } else if (!perform(*this, pressed) && start_) {
    const bool goes_back = pressed.code == key::escape && work_ && !start_->is_recording();
    goes_back ? start_.reset() : start_->press(pressed);
  }
}

std::string app::title() const {
  const std::string_view problem = message_.empty() ? "" : "Can't open · ";
  if (start_ || !work_) return fmt::format("{}Orrery", problem);
  const session& shown = work_->shown;
  std::string title =
      fmt::format("{}{} · step {} of {} · {}", problem, shown.name(), shown.step(),
                  shown.run().last_step(), tab_names[static_cast<std::size_t>(work_->open_tab)]);
  const selection chosen = shown.selected();
  if (chosen.task != task_id::none) title += " · " + shown.title_of(chosen.task);
  if (chosen.object != object_id::none) title += " · " + shown.title_of(chosen.object);
  if (work_->live) title += " · " + work_->live->summary();
  title += work_->room.summary();
  return title + (shown.playing() ? " · playing · Orrery" : " · Orrery");
}

void app::draw_message(canvas& ui) {
  constexpr std::size_t most_lines = 18;
  const float width = std::min(860.F, ui.bounds().w - 40);
  std::vector<std::string> lines;
  for (std::string_view rest = message_; !rest.empty() && lines.size() < most_lines;) {
    const std::string line = replay::printable(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
    for (const auto part : ui.wrap(line, face::code, width - 48, most_lines - lines.size())) {
      lines.emplace_back(part);
    }
  }
  const float height = canvas::line_height(face::code);
  rect inside = dialog(ui, {width, times(lines.size(), height) + 110}, "That could not be opened");
  for (const std::string& line : lines) {
    ui.text(inside.cut_top(height), line, face::code, ui.colours[tone::failure].ink);
  }
}

void app::draw_panels(canvas& ui) {
  rect window = ui.bounds().inset(8, 0);
  window.cut_bottom(8);
  rect bar = window.cut_top(46);
  if (text_button(ui, bar, "?", "Every key (?)")) showing_keys = true;
  if (icon_button(ui, bar.cut_right(30).middle(30), icon::contrast, "Light or dark (d)")) {
    dark = !dark;
  }
  bar.cut_right(6);
  if (start_) {
    start_->draw(ui, window);
  } else if (work_) {
    const bool leaves = icon_button(ui, bar.cut_left(34).middle(32), icon::orrery,
                                    "Lessons and recent traces (Ctrl+O)");
    bar.cut_left(10);
    work_->draw(ui, bar, window);
    if (leaves) show_start_screen();
  }
}

void app::draw(canvas& ui) {
  ui.fill(ui.bounds(), ui.colours.window);
  const bool has_dialog = showing_keys || !message_.empty();
  const bool searching = work() != nullptr && work_->search.is_open();
  ui.enable_pointer(!has_dialog && !searching && !is_editing());
  is_presenting() ? slides_.draw(ui, *work_, ui.bounds()) : draw_panels(ui);

  ui.enable_pointer(true);
  if (!message_.empty()) {
    draw_message(ui);
  } else if (has_dialog) {
    draw_keys(ui, is_live());
  } else if (is_editing()) {
    work_->room.draw_editor(ui);
  } else if (searching) {
    work_->search.draw_matches(ui, work_->shown);
  }
  if (has_dialog && ui.clicked(ui.bounds())) press({key::escape});
  ui.draw_tooltip();
}

pace app::build_frame(const frame_input& frame, float screen_scale,
                      const std::function<void()>& load_fonts) {
  if (const auto choice = start_ ? start_->take_choice() : std::nullopt) take(*choice);
  if (work() != nullptr) work_->settle(frame.seconds);

  const bool is_slide = is_presenting() && !showing_keys;
  const float scale =
      is_slide ? slide_scale(frame.pixels, zoom_) : scale_for(frame.pixels, screen_scale, zoom_);
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {frame.pixels.x, frame.pixels.y};
  bool animating = false;
  // If the frame needed characters that the atlas lacked, it is built again, without the input.
  frame_input input = frame;
  do {
    if (!fonts_.fit(scale)) {
      fonts_.rebuild(scale);
      load_fonts();
    }
    if (input.transcript != nullptr) input.transcript->clear();
    ImGui::NewFrame();
    canvas ui(fonts_, dark ? dark_theme() : light_theme(), scale, input);
    draw(ui);
    ImGui::Render();
    animating = animating || ui.animating();
    input.seconds = 0;
    input.pointer.clicked = false;
    input.pointer.wheel = input.pointer.moved = {};
  } while (!fonts_.fit(scale));

  if (animating) return pace::at_once;
  if (work() != nullptr && work_->shown.playing()) {
    return work_->shown.speed() > 4 ? pace::at_once : pace::now_and_then;
  }
  return start_ && start_->is_recording() ? pace::now_and_then : pace::idle;
}

}  // namespace orrery::visualizer
