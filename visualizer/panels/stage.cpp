#include "panels/stage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "replay/names.hpp"
#include "replay/outline.hpp"

namespace orrery::visualizer {
namespace {

using replay::with_commas;

constexpr float glide_seconds = 0.22F;

// The innermost frames matter most, so the outer ones give way.
void draw_frames(canvas& ui, const session& shown, const replay::task& task, rect row) {
  std::string chain;
  for (std::size_t depth = task.frames.size(); depth > 0; --depth) {
    const std::string longer =
        fmt::format("› {} {}", replay::name_of(shown.run(), task.frames[depth - 1]), chain);
    if (!chain.empty() && ui.width("… " + longer, face::small) > row.w) {
      chain.insert(0, "… ");
      break;
    }
    chain = longer;
  }
  chain.pop_back();
  ui.text(row, chain, face::small, ui.colours.text);
}

void draw_one_line(canvas& ui, const session& shown, const card& drawn, const std::string& title,
                   const std::vector<badge>& badges, rect row) {
  const float title_room = std::min(ui.width(title, face::small_strong) + 6, row.w * 0.75F);
  for (const badge& each : badges) {
    if (chip_width(ui, each.label, each.mark) + title_room + 44 <= row.w) {
      chip_right(ui, row, each.label, each.shade, each.mark);
      continue;
    }
    if (each.mark == icon::none) continue;
    const rect place = row.cut_right(15);
    draw_icon(ui, each.mark, place.centre(), ui.colours[each.shade].solid);
    if (ui.hovered(place)) ui.tooltip(each.label);
  }
  ui.text_left(row, title, face::small_strong, ui.colours.text, 6);
  for (const bool brief : {false, true}) {
    const std::string detail = detail_of(shown, drawn, brief);
    if (ui.width(detail, face::small) > row.w) continue;
    ui.text(row, detail, face::small, ui.colours[tone_of(drawn.task->state)].ink);
    return;
  }
}

void draw_card(canvas& ui, session& shown, const card& drawn, rect box) {
  constexpr float line = stage_layout::card_line;
  const replay::task& task = *drawn.task;
  const bool alone = drawn.count == 1;
  const shades& paint = ui.colours[tone_of(task.state)];
  const bool chosen = alone && task.id == shown.selected().task;
  if (!alone) ui.fill(box.inset(3, 0).moved(0, 3), faded(paint.solid, 0.55F), 6);
  ui.fill(box, task.state == task_state::created ? ui.colours.panel : paint.wash, 6);
  ui.outline(box, chosen ? ui.colours[tone::accent].solid : faded(paint.solid, 0.7F), 6,
             chosen ? 2 : 1);
  if (ui.clicked(box)) shown.select(task.id);

  const std::string title =
      alone ? shown.title_of(task.id)
            : replay::crowd_title(replay::name_of(shown.run(), task), drawn.count);
  std::vector<badge> badges;
  if (alone) {
    badges = badges_of(shown, task);
  } else if (drawn.told_to_stop > 0) {
    const bool all = drawn.told_to_stop == drawn.count;
    badges = {
        {all ? "told to stop" : with_commas(drawn.told_to_stop) + " told", tone::stop, icon::stop}};
  }
  rect inside = box.inset(stage_layout::card_padding, 4);
  if (inside.h < 2 * line) {
    inside.w += 4;
    draw_one_line(ui, shown, drawn, title, badges, inside);
    return;
  }
  auto next = badges.begin();
  rect heading = inside.cut_top(line);
  if (task.state == task_state::waiting && next != badges.end()) {
    rect corner =
        heading.cut_right(std::min(chip_width(ui, next->label, next->mark), heading.w * 0.55F));
    corner = corner.moved(4, 0);
    chip_right(ui, corner, next->label, next->shade, next->mark);
    ++next;
  }
  // A narrow card has room for a crowd's name or its size, but not for both on one line.
  const bool split =
      !alone && task.state == task_state::ready && ui.width(title, face::small_strong) > heading.w;
  ui.text(heading,
          split ? std::string(replay::family_of(replay::name_of(shown.run(), task))) : title,
          face::small_strong, ui.colours.text);
  if (alone && !task.frames.empty()) draw_frames(ui, shown, task, inside.cut_top(line));
  std::string detail =
      split ? replay::count_of(drawn.count, "task") : detail_of(shown, drawn, false);
  if (task.state != task_state::waiting && ui.width(detail, face::small) > inside.w) {
    detail = detail_of(shown, drawn, true);
  }
  for (const auto part : ui.wrap(detail, face::small, inside.w, drawn.detail_lines)) {
    ui.text(inside.cut_top(line), part, face::small, paint.ink);
  }
  for (; next != badges.end() && inside.h > line; ++next) {
    rect row = inside.cut_top(stage_layout::badge_line).moved(-2, 1);
    chip_left(ui, row, next->label, next->shade, next->mark);
  }
}

void draw_scope(canvas& ui, session& shown, const scope_box& drawn, rect box) {
  const auto& scopes = drawn.counted->scopes;
  const replay::object& first = *scopes.front();
  const bool chosen = first.id == shown.selected().object;
  const tone shade = drawn.stopping > 0 ? tone::stop : tone::neutral;
  ui.fill(box, faded(ui.colours[shade].solid, 0.06F), 8);
  ui.outline(box, chosen ? ui.colours[tone::accent].solid : faded(ui.colours[shade].solid, 0.6F), 8,
             chosen ? 2 : 1);
  rect heading = rect(box).cut_top(stage_layout::scope_heading).inset(8, 0);
  if (ui.clicked(heading)) shown.select(first.id);

  std::uint64_t inside = 0;
  for (const replay::object* scope : scopes) inside += scope->level;
  std::string title = replay::title_of(shown.run(), first);
  std::string state = first.closed ? "closed" : "open";
  if (drawn.stopping > 0) state = "stopping";
  if (scopes.size() > 1) {
    title += " ×" + with_commas(scopes.size());
    if (drawn.stopping > 0) state = with_commas(drawn.stopping) + " stopping";
  }
  state += " · " + replay::count_of(inside, "spawned task");
  rect name = heading;
  name.cut_right(ui.width(state, face::small) + 10);
  heading.cut_left(ui.text(name, title, face::small_strong, ui.colours.text) + 8);
  ui.text(heading, state, face::small, ui.colours[shade].ink);
}

// Leaves in `box` the room after the name.
void draw_heading(canvas& ui, rect& box, std::string_view name, const shades& paint) {
  ui.fill({box.x, box.bottom() - 3, box.w, 2}, paint.solid, 1);
  ui.text_left(box, name, face::small_strong, paint.ink, 6);
}

}  // namespace

void stage_panel::rearrange(canvas& ui, const session& shown, point size) {
  const std::pair place(shown.step(), shown.selected());
  const bool stepped = std::exchange(followed_, place) != place;
  version_ = shown.version();
  size_ = size;
  layout_ = lay_out_stage(ui, shown, size);
  if (!stepped) return;
  glide_from_ = last_drawn_;
  glide_ = 0;
  const replay::task* actor = shown.now().acting_task();
  for (const card& each : layout_.cards) {
    const bool followed = shown.selected().task == task_id::none
                              ? each.task == actor
                              : each.task->id == shown.selected().task;
    if (followed) scroll_.reveal(each.box.y - stage_layout::scope_heading, each.box.h + 36);
  }
  for (const placed_tile& each : layout_.tiles) {
    const object_id object = each.picture.object;
    if (object != object_id::none && object == shown.selected().object) {
      scroll_.reveal(each.box.y, each.box.h);
    }
  }
}

void stage_panel::draw_headings(canvas& ui, rect row) const {
  for (std::size_t column = 0; column < stage_columns.size(); ++column) {
    const shades& paint = ui.colours[tone_of(stage_columns[column])];
    rect box{row.x + layout_.columns[column].x, row.y, layout_.columns[column].w, row.h};
    std::string name(to_string(stage_columns[column]));
    for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
    draw_heading(ui, box, name, paint);
    ui.text_left(box, with_commas(layout_.totals[column]), face::small, ui.colours.muted);
  }
}

void stage_panel::draw_cards(canvas& ui, session& shown, rect view, point origin) {
  glide_ = ui.still() ? 1 : std::min(1.F, glide_ + ui.seconds() / glide_seconds);
  if (glide_ < 1) ui.animate();
  const float remaining = std::pow(1 - glide_, 3.F);
  last_drawn_.clear();
  auto next =
      std::partition_point(layout_.cards.begin(), layout_.cards.end(), [&](const card& each) {
        return origin.y + each.box.y + stage_layout::tallest_card < view.y;
      });
  for (; next != layout_.cards.end() && origin.y + next->box.y < view.bottom(); ++next) {
    rect box = next->box;
    if (const auto from = glide_from_.find(next->task->id); from != glide_from_.end()) {
      box = box.moved((from->second.x - box.x) * remaining, (from->second.y - box.y) * remaining);
    }
    if (next->count == 1) last_drawn_[next->task->id] = box;
    draw_card(ui, shown, *next, box.moved(origin.x, origin.y));
  }
}

void stage_panel::draw_objects(canvas& ui, session& shown, rect box) {
  rect view = panel(ui, box).inset(0, 6);
  view.cut_left(8);
  const stage_layout whole = lay_out_stage(ui, shown, {view.w - scroller::bar_width, 0});
  if (whole.tiles.empty()) return empty_note(ui, view, "No set, channel or lock at this step", {});
  const float top = whole.tiles.front().box.y;
  const float height = whole.height - top;
  scroll_.update(ui, view, height);
  const clipped inside(ui, view.inset(-2, -2));
  const float y =
      view.middle(std::min(height, view.h)).y - top - static_cast<float>(scroll_.offset());
  for (const placed_tile& each : whole.tiles) {
    const rect place = each.box.moved(view.x, y);
    if (ui.visible(place)) draw_tile(ui, shown, each.picture, place);
  }
}

void stage_panel::draw(canvas& ui, session& shown, rect box) {
  rect view = panel(ui, box);
  view.cut_left(8);
  const rect headings = view.cut_top(28);
  view.cut_top(4);
  const point size{view.w - scroller::bar_width, view.h - 4};
  if (version_ != shown.version() || size.x != size_.x || size.y != size_.y)
    rearrange(ui, shown, size);
  draw_headings(ui, headings);
  if (layout_.cards.empty() && layout_.scopes.empty() && layout_.tiles.empty()) {
    const bool over = shown.step() == shown.run().last_step();
    if (over && !shown.run().info().stuck.empty()) {
      empty_note(ui, view, "No task is known yet",
                 "A scheduler tells of its tasks between two turns.");
      return;
    }
    empty_note(ui, view, over ? "Every task has ended" : "No task exists at this step",
               over ? "Step back, or click the timeline, to see them at work."
                    : "Each task will be a card that moves between these columns.");
    return;
  }

  scroll_.update(ui, view, layout_.height + 2);
  const clipped inside(ui, view.inset(-2, 0));
  const point origin{view.x, view.y + 1 - static_cast<float>(scroll_.offset())};
  for (const scope_box& each : layout_.scopes) {
    const rect place = each.box.moved(origin.x, origin.y);
    if (ui.visible(place)) draw_scope(ui, shown, each, place);
  }
  for (const rect each : layout_.not_started) {
    rect place = each.moved(origin.x, origin.y);
    if (ui.visible(place)) draw_heading(ui, place, "NOT STARTED", ui.colours[tone::neutral]);
  }
  draw_cards(ui, shown, view, origin);
  for (const placed_tile& each : layout_.tiles) {
    const rect place = each.box.moved(origin.x, origin.y);
    if (ui.visible(place)) draw_tile(ui, shown, each.picture, place);
  }
}

}  // namespace orrery::visualizer
