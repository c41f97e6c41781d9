// Where everything on the stage goes at one step. It is worked out once a step, not once a frame.
//
// The columns are the states, and the boxes that lie across them are the scopes. So a task keeps
// to its box, and moves sideways as its state changes.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "panels/tile.hpp"
#include "session.hpp"

namespace orrery::visualizer {

inline constexpr std::array stage_columns{task_state::ready, task_state::running,
                                          task_state::waiting};

// One task, or a crowd of like-named ones that are in the same state.
struct card {
  rect box;
  const replay::task* task = nullptr;  // the first of a crowd
  std::size_t count = 1;
  std::size_t told_to_stop = 0;
  std::size_t detail_lines = 1;
};

// What a card says under or beside its title.
std::string detail_of(const session& shown, const card& drawn, bool brief);

struct scope_box {
  rect box;
  const replay::scope_census* counted = nullptr;
  std::size_t stopping = 0;
};

struct placed_tile {
  rect box;
  tile picture;
};

// Boxes are measured from the corner of the stage's content.
struct stage_layout {
  bool roomy = true;  // cards have several lines
  float height = 0;
  std::array<rect, 3> columns;
  std::array<std::size_t, 3> totals{};
  std::vector<rect> not_started;  // a heading over each run of such cards, under the ready ones
  std::vector<scope_box> scopes;
  std::vector<card> cards;  // from the top down
  std::vector<placed_tile> tiles;

  static constexpr float scope_heading = 26;
  static constexpr float card_padding = 7;
  static constexpr float card_line = 16;
  static constexpr float badge_line = 21;
  static constexpr float tallest_card = 8 + 4 * card_line + 2 * badge_line;
};

// Takes the roomiest arrangement that fits this size, or else the tightest.
stage_layout lay_out_stage(canvas& ui, const session& shown, point size);

}  // namespace orrery::visualizer
