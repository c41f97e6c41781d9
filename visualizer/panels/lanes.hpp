// What the Timeline, Slots and Drains tabs share: steps laid along a line, and spans drawn on it.
#pragma once

#include <algorithm>
#include <vector>

#include "panels/looks.hpp"
#include "replay/outline.hpp"

namespace orrery::visualizer {

struct step_scale {
  const replay::recording* run = nullptr;
  step_number first = 0;
  step_number last = 0;
  double time_share = 0;  // 0 spaces the steps evenly, 1 spaces them by time
  rect area;
  double from = 0;  // the part that is in view, of 0 to 1
  double to = 1;

  [[nodiscard]] double fraction_of(step_number step) const;
  [[nodiscard]] float x_of(step_number step) const;  // never far outside the area
  [[nodiscard]] step_number step_at(float x) const;  // the nearest
};

// Calls draw(span, left, right, merged) for the spans in view. Each lasts until the next begins,
// and the last until `end`. Spans too narrow to see are merged, so the cost follows the pixels.
template <class Span, class Draw>
void each_visible(const step_scale& scale, const std::vector<Span>& spans, step_number end,
                  Draw draw) {
  constexpr float narrowest = 2;
  const auto first_after = [&](auto from, float x) {
    return std::partition_point(from, spans.end(),
                                [&](const Span& span) { return scale.x_of(span.begin) < x; });
  };
  auto span = first_after(spans.begin(), scale.area.x);
  if (span != spans.begin()) --span;
  for (float drawn_until = scale.area.x - 100; span != spans.end() && span->begin <= scale.last;) {
    const float left = std::max(scale.x_of(span->begin), drawn_until);
    if (left > scale.area.right()) break;
    auto next = span + 1;
    float right = scale.x_of(next == spans.end() ? end : next->begin);
    if (right < left + narrowest) {
      right = left + narrowest;
      if (next != spans.end()) next = std::max(next, first_after(next, right) - 1);
    }
    draw(*span, left, right, next - span > 1);
    drawn_until = right;
    span = next;
  }
}

// A bar, with its label if there is room, to one side of a mark at `mark_x`.
void draw_bar(canvas& ui, rect bar, tone shade, bool pale, std::string_view label,
              std::string_view short_label = {}, float mark_x = -1);

void draw_playhead(canvas& ui, point top, float bottom);

// A task's states. Waits are pale, and so is all else if `subdued`.
void draw_task_spans(canvas& ui, const session& shown, const step_scale& scale,
                     const replay::task_life& life, rect lane, bool subdued);

// How many of a crowd were in each state, as a stacked area.
void draw_head_counts(canvas& ui, const step_scale& scale,
                      const std::vector<replay::head_count>& counts, std::size_t crowd, rect lane);

// Draws a mark if its step is in view, and explains it under the pointer.
void draw_mark(canvas& ui, const step_scale& scale, step_number step, float y, icon mark,
               tone shade, std::string_view meaning);

// Indents a row's label, and folds or unfolds a crowd on a click. True if it did.
bool draw_row_label(canvas& ui, const replay::outline_row& row, rect& label,
                    std::set<task_id>& unfolded);

// Says how a task was started, if there is room. A plain child of `known_scope` needs no words.
void draw_role(canvas& ui, const session& shown, const replay::task_life& life,
               object_id known_scope, rect room);

float indent_of(std::size_t depth);

// Folds the crowd that a task is in, or unfolds it.
void toggle_crowd_of(task_id member, const std::vector<replay::outline_row>& rows,
                     std::set<task_id>& unfolded);

}  // namespace orrery::visualizer
