// The typefaces, rasterised for one scale and for the characters that have been asked for.
//
// A trace may hold any script, and an atlas of all of Unicode is too large. So drawing notes each
// character that is missing, and the atlas is made again before that frame is shown.
#pragma once

#include <imgui.h>

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::visualizer {

enum class face : std::uint8_t {
  body,
  strong,
  small,
  small_strong,
  code,
  sentence,
  heading,
  title
};
enum class family : std::uint8_t { regular, bold, monospace };

struct font_file {
  std::string path;  // empty if there is none
  int index = 0;

  bool operator==(const font_file&) const = default;
};

// Gives the font that is closest to a family among those that have this character.
using font_finder = std::function<font_file(family, char32_t)>;

class fonts {
 public:
  explicit fonts(font_finder find) : find_(std::move(find)) {}

  void need(std::string_view text);
  [[nodiscard]] bool fit(float scale) const { return scale == scale_ && missing_.empty(); }

  // Fills ImGui's atlas. Not during a frame.
  void rebuild(float scale);

  [[nodiscard]] ImFont* font(face which) const { return fonts_[static_cast<std::size_t>(which)]; }
  [[nodiscard]] float pixels(face which) const;
  [[nodiscard]] static float height(face which);

 private:
  struct source {
    font_file file;
    std::vector<ImWchar> ranges;  // first, last, first, last, ..., 0
  };

  void add(family which, char32_t first, char32_t last);

  font_finder find_;
  float scale_ = 0;
  std::set<char32_t> known_;
  std::set<char32_t> missing_;
  std::array<std::deque<source>, 3> sources_;  // of each family, its own font first
  std::array<ImFont*, 8> fonts_{};
};

}  // namespace orrery::visualizer
