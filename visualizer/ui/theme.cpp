#include "ui/theme.hpp"

#include <imgui.h>

namespace orrery::visualizer {
namespace {

constexpr colour rgb(std::uint32_t hex) {
  return IM_COL32(hex >> 16U, (hex >> 8U) & 0xFFU, hex & 0xFFU, 0xFFU);
}

constexpr shades rgb(std::uint32_t ink, std::uint32_t solid, std::uint32_t wash) {
  return {rgb(ink), rgb(solid), rgb(wash)};
}

}  // namespace

const theme& light_theme() {
  static constexpr theme light{.window = rgb(0xECEEF3),
                               .panel = rgb(0xFFFFFF),
                               .well = rgb(0xF5F6F9),
                               .border = rgb(0xD9DDE5),
                               .text = rgb(0x1A2130),
                               .muted = rgb(0x5F697B),
                               .on_solid = rgb(0xFFFFFF),
                               .tones = {
                                   rgb(0x4B5565, 0x98A1B1, 0xECEEF2),  // neutral
                                   rgb(0x775200, 0xE6AC1A, 0xFDF2CF),  // ready
                                   rgb(0x00634A, 0x009468, 0xD5F3E7),  // running
                                   rgb(0x125A92, 0x56A5DD, 0xE0EFFB),  // waiting
                                   rgb(0xA54300, 0xD55E00, 0xFDE7D6),  // stop
                                   rgb(0x7D3591, 0xA257B8, 0xF3E4F8),  // shield
                                   rgb(0xA3122F, 0xC21F3F, 0xFCE1E6),  // failure
                                   rgb(0x2F3FB5, 0x4353D9, 0xE7EAFD),  // accent
                               }};
  return light;
}

const theme& dark_theme() {
  static constexpr theme dark{.window = rgb(0x0E1118),
                              .panel = rgb(0x181C26),
                              .well = rgb(0x1F2430),
                              .border = rgb(0x303747),
                              .text = rgb(0xE8EBF2),
                              .muted = rgb(0x9AA4B8),
                              .on_solid = rgb(0x0E1118),
                              .tones = {
                                  rgb(0xB6BECE, 0x69738A, 0x282E3C),  // neutral
                                  rgb(0xF5D272, 0xE9B93A, 0x3B3319),  // ready
                                  rgb(0x74E2BA, 0x2FC596, 0x143A31),  // running
                                  rgb(0x9ACFF7, 0x4A9BD6, 0x1A3148),  // waiting
                                  rgb(0xFFB27D, 0xF5853A, 0x43291A),  // stop
                                  rgb(0xE2B3F2, 0xC587DB, 0x382647),  // shield
                                  rgb(0xFFA0B0, 0xF5647F, 0x461E2A),  // failure
                                  rgb(0xB4BEFF, 0x8C9AFF, 0x272D54),  // accent
                              }};
  return dark;
}

colour faded(colour full, float opacity) {
  const auto alpha = static_cast<colour>(opacity * 255);
  return (full & ~IM_COL32_A_MASK) | (alpha << IM_COL32_A_SHIFT);
}

}  // namespace orrery::visualizer
