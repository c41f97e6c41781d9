#include "screen.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "platform/system_fonts.hpp"

namespace orrery::testing {

using visualizer::drawn_text;
using visualizer::key;
using visualizer::rect;

screen::screen(const std::string& trace) : app_(library_, visualizer::find_system_font) {
  app_.open(trace);
  draw();
}

screen::screen(attach::source_folder sources) : app_(library_, visualizer::find_system_font) {
  library_.sources = std::move(sources);
  app_.show_start_screen();
  draw();
}

visualizer::pace screen::draw(const visualizer::pointer_input& pointer) {
  return app_.build_frame({pixels_, pointer, 0, true, &texts_}, 1,
                          [] { ImGui::GetIO().Fonts->Build(); });
}

void screen::resize(visualizer::point pixels) {
  pixels_ = pixels;
  draw();
}

void screen::type(std::u32string_view characters) {
  for (const char32_t each : characters) app_.press({key::character, each, false, false});
  draw();
}

void screen::press(key code, bool shift) {
  app_.press({code, 0, shift, false});
  draw();
}

void screen::click(std::string_view text) {
  visualizer::pointer_input pointer;
  pointer.at = pointer.pressed_at = place_of(text);
  pointer.clicked = true;
  draw(pointer);
  draw();
}

void screen::go_to(replay::step_number step) {
  shown().go_to(step);
  draw();
}

std::string screen::all_text() const {
  std::string all;
  for (const drawn_text& each : texts_) all += each.text + '\n';
  return all;
}

bool screen::shows(std::string_view part) const {
  return all_text().find(part) != std::string::npos;
}

visualizer::point screen::place_of(std::string_view text) const {
  const auto found = std::find_if(texts_.rbegin(), texts_.rend(),
                                  [&](const drawn_text& each) { return each.text == text; });
  if (found != texts_.rend()) return found->pixels.common(found->clip).centre();
  throw std::runtime_error(fmt::format("\"{}\" is not among:\n{}", text, all_text()));
}

std::string screen::faults() const {
  // A line's box has some air above and below its letters.
  const auto ink_of = [](const drawn_text& text) {
    return text.pixels.inset(1, text.pixels.h * 0.1F).common(text.clip);
  };
  std::string faults;
  for (auto text = texts_.begin(); text != texts_.end(); ++text) {
    if (text->pixels.x < text->clip.x - 1 || text->pixels.right() > text->clip.right() + 1) {
      faults += fmt::format("\"{}\" is cut off\n", text->text);
    }
    const rect ink = ink_of(*text);
    for (auto other = text + 1; other != texts_.end(); ++other) {
      if (!ink.common(ink_of(*other)).empty()) {
        faults += fmt::format("\"{}\" lies on \"{}\"\n", text->text, other->text);
      }
    }
  }
  return faults;
}

float screen::smallest_text() const {
  float least = pixels_.y;
  for (const drawn_text& each : texts_) least = std::min(least, each.pixels.h);
  return least;
}

int screen::vertices() {
  return ImGui::GetDrawData()->TotalVtxCount;
}

}  // namespace orrery::testing
