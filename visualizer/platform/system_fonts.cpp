#include "platform/system_fonts.hpp"

#include <fontconfig/fontconfig.h>

#include <array>
#include <memory>
#include <string_view>

namespace orrery::visualizer {
namespace {

using font_list = std::unique_ptr<FcFontSet, decltype(&FcFontSetDestroy)>;

std::string_view text_of(const FcPattern* font, const char* property) {
  FcChar8* value = nullptr;
  if (FcPatternGetString(font, property, 0, &value) != FcResultMatch) return {};
  return reinterpret_cast<const char*>(value);
}

font_list closest_first(FcConfig* config, const char* description) {
  const std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)> pattern(
      FcNameParse(reinterpret_cast<const FcChar8*>(description)), FcPatternDestroy);
  FcConfigSubstitute(config, pattern.get(), FcMatchPattern);
  FcDefaultSubstitute(pattern.get());
  FcResult result{};
  return {FcFontSort(config, pattern.get(), FcTrue, nullptr, &result), FcFontSetDestroy};
}

// ImGui reads outlines only: neither bitmap fonts, nor Type 1, nor coloured emoji.
bool can_draw(const FcPattern* font, char32_t character) {
  FcCharSet* characters = nullptr;
  FcBool coloured = FcFalse;
  FcPatternGetBool(font, FC_COLOR, 0, &coloured);
  const std::string_view file = text_of(font, FC_FILE);
  return (file.ends_with(".ttf") || file.ends_with(".otf") || file.ends_with(".ttc")) &&
         coloured == FcFalse &&
         FcPatternGetCharSet(font, FC_CHARSET, 0, &characters) == FcResultMatch &&
         FcCharSetHasChar(characters, character) == FcTrue;
}

}  // namespace

font_file find_system_font(family wanted, char32_t character) {
  static const std::unique_ptr<FcConfig, decltype(&FcConfigDestroy)> config(
      FcInitLoadConfigAndFonts(), FcConfigDestroy);
  static const std::array candidates{
      closest_first(config.get(), "Inter,sans-serif:regular"),
      closest_first(config.get(), "Inter,sans-serif:semibold"),
      closest_first(config.get(), "JetBrains Mono,monospace:regular")};
  const FcFontSet* fonts = candidates[static_cast<std::size_t>(wanted)].get();
  for (int place = 0; fonts != nullptr && place < fonts->nfont; ++place) {
    const FcPattern* font = fonts->fonts[place];
    if (!can_draw(font, character)) continue;
    constexpr int face_bits = 0xFFFF;  // the bits above name an instance of a variable font
    int index = 0;
    FcPatternGetInteger(font, FC_INDEX, 0, &index);
    return {std::string(text_of(font, FC_FILE)), index & face_bits};
  }
  return {};
}

}  // namespace orrery::visualizer
