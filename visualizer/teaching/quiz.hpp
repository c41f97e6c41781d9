// A question on a page: its choices, the one that was picked, and then the answer.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "teaching/page.hpp"

namespace orrery::visualizer {

struct attempt {
  std::optional<std::size_t> picked;
  bool is_revealed = false;

  // Only the first pick counts.
  void pick(const replay::question& asked, std::size_t choice);
};

// "question", "right", "wrong" or "answered".
std::string_view verdict_of(const replay::question& asked, const attempt& tried);

// A numbered button, as tall as its text. True if it was clicked.
bool draw_choice(page& sheet, std::size_t index, std::string_view text, tone shade,
                 bool is_clickable);

// Where room is short, an answered question keeps only the choices that matter.
void draw_question(page& sheet, const replay::question& asked, attempt& tried, bool is_brief);

}  // namespace orrery::visualizer
