#include "panels/stage_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "replay/names.hpp"
#include "replay/outline.hpp"

namespace orrery::visualizer {
namespace {

constexpr float card_gap = 5;
constexpr float nesting = 5;

enum class density : std::uint8_t { roomy, one_line, two_abreast };

using card_columns = std::array<std::vector<card>, 3>;

std::size_t column_of(task_state state) {
  if (state == task_state::running) return 1;
  return state == task_state::waiting ? 2 : 0;
}

std::string place_in_queue(const session& shown, task_id task, bool brief) {
  const auto place = shown.census().place_in_queue.find(task);
  if (place == shown.census().place_in_queue.end()) return {};
  if (place->second == 1) return brief ? "next" : "next to run";
  return fmt::format("no. {}{}", replay::with_commas(place->second), brief ? "" : " in the queue");
}

// A task that is selected, or in trouble, keeps a card of its own in a crowd.
bool stands_out(const session& shown, const replay::task& task) {
  return task.id == shown.selected().task || task.state == task_state::running ||
         !task.exception.empty();
}

card_columns cards_of(const session& shown, const replay::scope_census& scope) {
  std::vector<const replay::task*> tasks = scope.tasks;
  std::sort(tasks.begin(), tasks.end(), [](const auto* a, const auto* b) {
    const auto rank = [](const replay::task* task) {
      const bool queued = task->state == task_state::ready;
      return std::tuple(!queued, queued ? task->queue_position : 0, task->id);
    };
    return rank(a) < rank(b);
  });
  struct namesakes {
    std::size_t count = 0;
    std::map<task_state, std::size_t> cards;
  };
  std::map<std::string, namesakes> families;
  std::vector<namesakes*> family_of_task;
  for (const replay::task* task : tasks) {
    const std::string family(replay::family_of(replay::name_of(shown.run(), *task)));
    ++family_of_task.emplace_back(&families[family])->count;
  }

  card_columns columns;
  for (std::size_t index = 0; index < tasks.size(); ++index) {
    const replay::task& task = *tasks[index];
    std::vector<card>& column = columns[column_of(task.state)];
    std::size_t place = column.size();
    if (family_of_task[index]->count > replay::largest_uncrowded && !stands_out(shown, task)) {
      place = family_of_task[index]->cards.try_emplace(task.state, place).first->second;
    }
    if (place == column.size()) column.push_back({{}, &task, 0, 0});
    ++column[place].count;
    if (task.told_to_stop) ++column[place].told_to_stop;
  }
  return columns;
}

// Of many objects that were opened at one line, only the first few and the selected one.
std::vector<tile> tiles_of(const session& shown) {
  constexpr std::size_t most_alike = 6;
  std::vector<tile> tiles;
  if (shown.now().threads.size() > 1) tiles.push_back(tile_of_threads(shown));
  std::map<std::pair<replay::object_kind, site_id>, std::size_t> alike;
  std::size_t left_out = 0;
  for (const auto& [id, object] : shown.now().objects) {
    if (!has_tile(object)) continue;
    if (++alike[{object.kind, object.site}] <= most_alike || id == shown.selected().object) {
      tiles.push_back(tile_of(shown, object));
    } else {
      ++left_out;
    }
  }
  if (left_out > 0) {
    tiles.emplace_back().title =
        fmt::format("and {} more like these", replay::with_commas(left_out));
  }
  return tiles;
}

class arranger {
 public:
  arranger(canvas& ui, const session& shown, float width)
      : ui_(&ui), shown_(&shown), width_(width) {
    const auto& scopes = shown.census().scopes;
    depths_.resize(scopes.size());
    for (std::size_t index = 0; index < scopes.size(); ++index) {
      cards_.push_back(cards_of(shown, scopes[index]));
      for (const std::size_t inner : scopes[index].inner) depths_[inner] = depths_[index] + 1;
    }
  }

  stage_layout arrange(density chosen) {
    layout_ = {};
    layout_.roomy = chosen == density::roomy;
    const float margin = times(*std::max_element(depths_.begin(), depths_.end()), nesting);
    rect row{0, 0, width_, 0};
    layout_.columns[0] = row.cut_left(width_ * 0.26F);
    layout_.columns[0].cut_left(margin);
    row.cut_left(card_gap);
    layout_.columns[1] = row.cut_left(width_ * 0.26F);
    row.cut_left(card_gap);
    row.cut_right(margin);
    layout_.columns[2] = row;
    abreast_ = chosen == density::two_abreast ? 2 : 1;
    place_scope(0);
    std::sort(layout_.cards.begin(), layout_.cards.end(),
              [](const card& a, const card& b) { return a.box.y < b.box.y; });
    return std::move(layout_);
  }

 private:
  [[nodiscard]] float height_of(const card& measured) const {
    constexpr float line = stage_layout::card_line;
    const replay::task& task = *measured.task;
    const bool alone = measured.count == 1;
    // The task at work is the one to watch, so it is never squeezed.
    if (!layout_.roomy && task.state != task_state::running) return 8 + line;
    const std::size_t badges =
        alone ? badges_of(*shown_, task).size() : std::min<std::size_t>(measured.told_to_stop, 1);
    const std::size_t beside_title = task.state == task_state::waiting && badges > 0 ? 1 : 0;
    return 8 + times(1 + measured.detail_lines, line) + (alone && !task.frames.empty() ? line : 0) +
           times(std::min<std::size_t>(badges - beside_title, 2), stage_layout::badge_line);
  }

  [[nodiscard]] bool needs_second_line(const card& measured, float width) const {
    constexpr std::size_t most_roomy_cards = 100;  // more can't fit, so they are not measured
    return layout_.roomy && measured.task->state == task_state::waiting &&
           layout_.cards.size() <= most_roomy_cards &&
           ui_->width(detail_of(*shown_, measured, false), face::small) >
               width - 2 * stage_layout::card_padding;
  }

  float place_column(const std::vector<card>& cards, std::size_t column, float y) {
    const std::size_t abreast = column == 2 && cards.size() > 2 ? abreast_ : 1;
    const rect lane = layout_.columns[column];
    const float width = (lane.w + card_gap) / static_cast<float>(abreast) - card_gap;
    float bottom = y;
    for (std::size_t index = 0; index < cards.size(); ++index) {
      if (index % abreast == 0) y = bottom;
      const bool started = cards[index].task->state != task_state::created;
      if (!started && (index == 0 || cards[index - 1].task->state != task_state::created)) {
        y = layout_.not_started.emplace_back(rect{lane.x, y + 2, lane.w, 22}).bottom() + 3;
      }
      card& placed = layout_.cards.emplace_back(cards[index]);
      if (needs_second_line(placed, width)) placed.detail_lines = 2;
      placed.box = {lane.x + times(index % abreast, width + card_gap), y, width, height_of(placed)};
      bottom = placed.box.bottom() + 4;
      if (started) layout_.totals[column] += placed.count;
    }
    return bottom;
  }

  // The census bounds the depth of this recursion.
  void place_scope(std::size_t index) {
    const replay::scope_census& counted = shown_->census().scopes[index];
    const float top = layout_.height;
    const std::size_t place = layout_.scopes.size();
    if (index != 0) {
      const auto stopping = std::count_if(counted.scopes.begin(), counted.scopes.end(),
                                          [](const auto* scope) { return scope->stopping; });
      layout_.scopes.push_back({{}, &counted, static_cast<std::size_t>(stopping)});
      layout_.height += stage_layout::scope_heading;
    }
    const float first_card = layout_.height;
    for (std::size_t column = 0; column < stage_columns.size(); ++column) {
      layout_.height =
          std::max(layout_.height, place_column(cards_[index][column], column, first_card));
    }
    for (const std::size_t inner : counted.inner) place_scope(inner);
    if (index == 0) return;
    const float margin = times(depths_[index] - 1, nesting);
    layout_.scopes[place].box = {margin, top, width_ - 2 * margin, layout_.height + 1 - top};
    layout_.height += card_gap;
  }

  canvas* ui_;
  const session* shown_;
  float width_;
  std::vector<card_columns> cards_;  // of each scope
  std::vector<std::size_t> depths_;
  std::size_t abreast_ = 1;
  stage_layout layout_;
};

// Narrow tiles stand in pairs. Returns the height of them all.
float place_tiles(std::vector<tile> tiles, float width, std::vector<placed_tile>& placed) {
  constexpr float narrowest_pair = 440;
  float bottom = 0;
  for (std::size_t first = 0; first < tiles.size();) {
    const bool paired = width >= narrowest_pair && first + 1 < tiles.size() && !tiles[first].wide &&
                        !tiles[first + 1].wide;
    const std::size_t end = first + (paired ? 2 : 1);
    rect box{0, bottom, paired ? (width - card_gap) / 2 : width, 0};
    for (std::size_t each = first; each < end; ++each) {
      box.h = std::max(box.h, height_of(tiles[each], box.w));
    }
    for (; first < end; ++first, box.x += box.w + card_gap) {
      placed.push_back({box, std::move(tiles[first])});
    }
    bottom = box.bottom() + card_gap;
  }
  return bottom;
}

}  // namespace

std::string detail_of(const session& shown, const card& drawn, bool brief) {
  const replay::task& task = *drawn.task;
  if (task.state == task_state::created) {
    return task.scheduler == object_id::none ? "not started" : "in an inbox";
  }
  if (task.state == task_state::ready) {
    return drawn.count > 1 ? (brief ? "" : "in the queue") : place_in_queue(shown, task.id, brief);
  }
  const replay::operation* wait = shown.now().find(task.waiting_on);
  if (task.state != task_state::waiting || wait == nullptr) {
    const replay::site* site = shown.run().find(task.site);
    return brief && site != nullptr ? fmt::format("line {}", site->line)
                                    : replay::place_of(shown.run(), task.site);
  }
  if (brief) return replay::short_name_of(shown.run(), shown.now(), *wait);
  return (drawn.count > 1 ? "the first: " : "for ") +
         replay::description_of(shown.run(), shown.now(), *wait);
}

stage_layout lay_out_stage(canvas& ui, const session& shown, point size) {
  std::vector<placed_tile> tiles;
  const float tiles_height = place_tiles(tiles_of(shown), size.x, tiles);
  arranger tasks(ui, shown, size.x);
  stage_layout layout;
  for (const density each : {density::roomy, density::one_line, density::two_abreast}) {
    layout = tasks.arrange(each);
    if (layout.height + tiles_height <= size.y) break;
  }
  // Objects keep to the bottom, so that they stay still while the tasks above them move.
  const float top = std::max(layout.height, size.y - tiles_height);
  for (placed_tile& each : tiles) each.box.y += top;
  layout.tiles = std::move(tiles);
  layout.height = top + tiles_height;
  return layout;
}

}  // namespace orrery::visualizer
