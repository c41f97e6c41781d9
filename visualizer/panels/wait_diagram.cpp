#include "panels/wait_diagram.hpp"

#include <algorithm>
#include <vector>

#include "panels/looks.hpp"
#include "replay/names.hpp"

namespace orrery::visualizer {
namespace {

using replay::chain_link;

constexpr float link_indent = 15;
constexpr float link_gap = 5;
constexpr float cycle_margin = 12;  // on the right, for the arrow that goes back up

tone tone_of_link(const session& shown, const chain_link& link) {
  const replay::task* task = shown.now().find(link.task);
  if (link.is_stuck) return tone::failure;
  return task != nullptr ? tone_of(task->state) : tone::neutral;
}

// Returns the box, which is as high as its text needs.
rect draw_task_box(canvas& ui, session& shown, const chain_link& link, rect box) {
  constexpr std::size_t most_lines = 3;
  const float line = canvas::line_height(face::small);
  box.h = times(1 + ui.wrap(link.doing, face::small, box.w - 12, most_lines).size(), line) + 6;
  const shades& paint = ui.colours[tone_of_link(shown, link)];
  ui.fill(box, paint.wash, 5);
  ui.outline(box, ui.hovered(box) ? ui.colours[tone::accent].solid : faded(paint.solid, 0.6F), 5);
  if (ui.clicked(box)) shown.select(link.task);

  rect inside = box.inset(6, 3);
  rect heading = inside.cut_top(line);
  if (link.sure != replay::certainty::certain)
    ui.text_left(heading, adverb_for(link.sure), face::small, paint.ink, 4);
  ui.text_left(heading, link.title, face::small_strong, paint.ink, 6);
  std::string place = replay::place_of(shown.run(), link.site);
  if (ui.width(place, face::small) > heading.w) place.replace(0, place.rfind(':') + 1, "line ");
  if (ui.width(place, face::small) <= heading.w)
    ui.text(heading, place, face::small, ui.colours.muted, align::right);
  ui.paragraph(inside, link.doing, face::small, ui.colours.text, most_lines);
  return box;
}

// An end of the chain, or a note.
rect draw_remark_box(canvas& ui, const chain_link& link, rect box) {
  const std::string text = link.is == chain_link::kind::note && !link.doing.empty()
                               ? link.title + ' ' + link.doing
                               : link.title;
  box.h = canvas::line_height(face::small) + 2;
  box.w = std::min(box.w, ui.width(text, face::small) + 14);
  if (link.is == chain_link::kind::end) ui.outline(box, ui.colours.muted, box.h / 2);
  if (ui.hovered(box) && !link.doing.empty()) ui.tooltip(link.title + ' ' + link.doing);
  ui.text(box.inset(6, 0), text, face::small, ui.colours.muted, align::centre);
  return box;
}

// Down from the left of one box, and into the next. A guess is dashed.
void draw_elbow(canvas& ui, rect from, rect to, bool is_certain) {
  const point corner{std::min(from.x + 5, to.x - 9), to.y + 10};
  const point tip{to.x, corner.y};
  for (const point end : {point{corner.x, from.bottom()}, tip}) {
    is_certain ? ui.line(corner, end, ui.colours.muted, 1.2F)
               : ui.dashes(corner, end, ui.colours.muted, 1.2F);
  }
  ui.arrow_head(tip, corner, ui.colours.muted, 5);
}

void draw_way_back(canvas& ui, rect from, rect to, colour paint) {
  const float x = from.right() + cycle_margin - 2;
  const point start{from.right(), from.bottom() - 10};
  const point tip{to.right(), to.y + 10};
  ui.line(start, {x, start.y}, paint, 1.5F);
  ui.line({x, start.y}, {x, tip.y}, paint, 1.5F);
  ui.line({x, tip.y}, tip, paint, 1.5F);
  ui.arrow_head(tip, {x, tip.y}, paint, 6);
}

}  // namespace

float draw_wait_diagram(canvas& ui, session& shown, const replay::wait_chain& chain, rect box) {
  constexpr std::size_t deepest_indent = 4;
  const auto closes = [](const chain_link& link) { return link.is == chain_link::kind::cycle; };
  if (std::any_of(chain.links.begin(), chain.links.end(), closes)) box.cut_right(cycle_margin);

  struct placed {
    task_id task{};
    rect box;
  };
  std::vector<placed> path;  // the boxes above the link in hand
  float y = box.y;
  for (const chain_link& link : chain.links) {
    path.resize(std::min(path.size(), link.depth));
    if (closes(link)) {
      const auto again = std::find_if(path.begin(), path.end(),
                                      [&](const placed& each) { return each.task == link.task; });
      if (again != path.end()) {
        draw_way_back(ui, path.back().box, again->box,
                      link.is_stuck ? ui.colours[tone::failure].solid : ui.colours.muted);
      }
      continue;
    }
    const float indent = times(std::min(link.depth, deepest_indent), link_indent);
    rect room{box.x + indent, y, box.w - indent, 0};
    room = link.is == chain_link::kind::task ? draw_task_box(ui, shown, link, room)
                                             : draw_remark_box(ui, link, room);
    if (!path.empty())
      draw_elbow(ui, path.back().box, room, link.sure == replay::certainty::certain);
    path.push_back({link.task, room});
    y = room.bottom() + link_gap;
  }
  return y - link_gap - box.y;
}

}  // namespace orrery::visualizer
