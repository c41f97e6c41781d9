#include "ui/fonts.hpp"

#include <imgui_internal.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace orrery::visualizer {
namespace {

struct face_style {
  family from;
  float height;
};

constexpr std::array<face_style, 8> styles{{{family::regular, 16},
                                            {family::bold, 16},
                                            {family::regular, 14},
                                            {family::bold, 14},
                                            {family::monospace, 16},
                                            {family::regular, 19},
                                            {family::bold, 20},
                                            {family::bold, 38}}};
constexpr std::array families{family::regular, family::bold, family::monospace};
constexpr char32_t last_of_latin1 = 0xFF;
constexpr std::size_t most_characters = 4000;  // keeps the atlas within a texture's size

}  // namespace

float fonts::height(face which) {
  return styles[static_cast<std::size_t>(which)].height;
}

float fonts::pixels(face which) const {
  return std::round(height(which) * scale_);
}

void fonts::need(std::string_view text) {
  const char* const end = text.data() + text.size();
  for (const char* next = text.data(); next < end;) {
    unsigned int character = static_cast<unsigned char>(*next);
    next += character < 0x80 ? 1 : ImTextCharFromUtf8(&character, next, end);
    if (character > last_of_latin1 && known_.size() < most_characters &&
        known_.insert(character).second) {
      missing_.insert(character);
    }
  }
}

void fonts::add(family which, char32_t first, char32_t last) {
  const font_file file = find_(which, first);
  if (file.path.empty()) return;
  auto& sources = sources_[static_cast<std::size_t>(which)];
  auto found = std::find_if(sources.begin(), sources.end(),
                            [&](const source& each) { return each.file == file; });
  source& into = found == sources.end() ? sources.emplace_back(source{file, {0}}) : *found;
  into.ranges.insert(into.ranges.begin(),
                     {static_cast<ImWchar>(first), static_cast<ImWchar>(last)});
}

void fonts::rebuild(float scale) {
  if (scale_ == 0) need("…←→↑↓−");
  scale_ = scale;
  for (const family each : families) {
    const auto& sources = sources_[static_cast<std::size_t>(each)];
    if (sources.empty()) add(each, U' ', last_of_latin1);
    if (sources.empty()) {
      throw std::runtime_error("no font was found. Install fonts-inter and fonts-jetbrains-mono.");
    }
    for (const char32_t character : missing_) add(each, character, character);
  }
  missing_.clear();

  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  atlas.Clear();
  for (std::size_t index = 0; index < styles.size(); ++index) {
    ImFontConfig config;
    config.OversampleH = scale < 2 ? 2 : 1;
    config.PixelSnapH = scale >= 2;
    config.RasterizerMultiply = 1.15F;  // unhinted stems are pale at small sizes
    for (const source& each : sources_[static_cast<std::size_t>(styles[index].from)]) {
      config.FontNo = static_cast<decltype(config.FontNo)>(each.file.index);
      fonts_[index] = atlas.AddFontFromFileTTF(
          each.file.path.c_str(), pixels(static_cast<face>(index)), &config, each.ranges.data());
      config.MergeMode = true;
    }
  }
}

}  // namespace orrery::visualizer
