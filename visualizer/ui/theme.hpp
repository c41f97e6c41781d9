// The light and the dark colours.
//
// Hues follow Okabe and Ito's palette for colour-blind readers, and each has one meaning
// everywhere.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace orrery::visualizer {

using colour = std::uint32_t;  // packed as ImGui packs it

enum class tone : std::uint8_t { neutral, ready, running, waiting, stop, shield, failure, accent };

struct shades {
  colour ink;    // text, on a panel or on the wash
  colour solid;  // bars and marks
  colour wash;   // backgrounds
};

struct theme {
  colour window;
  colour panel;
  colour well;  // a recess in a panel
  colour border;
  colour text;
  colour muted;
  colour on_solid;
  std::array<shades, 8> tones;

  const shades& operator[](tone which) const { return tones[static_cast<std::size_t>(which)]; }
};

const theme& light_theme();
const theme& dark_theme();

colour faded(colour full, float opacity);

}  // namespace orrery::visualizer
