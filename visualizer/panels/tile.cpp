#include "panels/tile.hpp"

#include <algorithm>
#include <cmath>

#include "replay/outline.hpp"

namespace orrery::visualizer {
namespace {

constexpr float tile_padding = 10;
constexpr float heading_height = 30;
constexpr float box_gap = 5;
constexpr float lane_height = 28;
constexpr float queue_height = 23;

// Where the cells lie, from the tile's corner. Each wire has a lane under each row that it touches.
class grid {
 public:
  grid(const tile& picture, float width) : size_(picture.cell_size) {
    const float room = width - 2 * tile_padding + box_gap;
    columns_ =
        std::max<std::size_t>(1, static_cast<std::size_t>(room / (size_.x * 0.8F + box_gap)));
    const std::size_t across = std::clamp<std::size_t>(picture.cells.size(), 1, columns_);
    size_.x = std::min(size_.x * 1.25F, room / static_cast<float>(across) - box_gap);
    const std::size_t needed =
        std::max(picture.cells.size() - picture.spare_cells, picture.cells.empty() ? 0 : across);
    lanes_.resize((needed + columns_ - 1) / columns_);
    for (const wire& each : picture.wires) {
      const auto touch = [&](std::size_t end) {
        auto& lanes = lanes_[end / columns_];
        if (lanes.empty() || lanes.back() != &each) lanes.push_back(&each);
      };
      touch(each.from);
      std::for_each(each.to.begin(), each.to.end(), touch);
    }
    tops_.push_back(heading_height);
    for (const auto& lanes : lanes_) {
      tops_.push_back(tops_.back() + size_.y + box_gap + times(lanes.size(), lane_height));
    }
  }

  [[nodiscard]] float bottom() const { return tops_.back(); }
  [[nodiscard]] std::size_t places() const { return lanes_.size() * columns_; }

  [[nodiscard]] rect cell_box(std::size_t index) const {
    return {tile_padding + times(index % columns_, size_.x + box_gap), tops_[index / columns_],
            size_.x, size_.y};
  }

  // Where a wire's lane passes beneath one of its ends.
  [[nodiscard]] point junction(const wire& passing, std::size_t end) const {
    const auto& lanes = lanes_[end / columns_];
    const auto lane = std::find(lanes.begin(), lanes.end(), &passing) - lanes.begin();
    const rect box = cell_box(end);
    return {box.x + std::min(16 + times(lane, 8), box.w - 6),
            box.bottom() + 20 + times(lane, lane_height)};
  }

 private:
  point size_;
  std::size_t columns_ = 1;
  std::vector<std::vector<const wire*>> lanes_;
  std::vector<float> tops_;
};

void draw_cell(canvas& ui, session& shown, const cell& drawn, rect box) {
  const shades& paint = ui.colours[drawn.shade];
  if (!drawn.vacant) ui.fill(box, paint.wash, 5);
  ui.outline(box, drawn.vacant ? ui.colours.border : paint.solid, 5);
  rect inside = box.inset(6, 4);
  if (!drawn.corner.empty())
    ui.text(inside.cut_top(15), drawn.corner, face::small, ui.colours.muted);
  if (!drawn.state.empty()) ui.text(inside.cut_bottom(15), drawn.state, face::small, paint.ink);
  ui.text(inside, drawn.name, drawn.vacant ? face::small : face::small_strong,
          drawn.vacant ? ui.colours.muted : ui.colours.text,
          drawn.corner.empty() ? align::centre : align::left);
  if (!drawn.detail.empty() && ui.hovered(box)) ui.tooltip(drawn.detail);
  if (drawn.task != task_id::none && ui.clicked(box)) shown.select(drawn.task);
}

void draw_wire(canvas& ui, const tile& picture, const wire& drawn, const grid& places, rect box) {
  const colour paint = ui.colours[drawn.shade].solid;
  const auto at = [&](float x, float y) { return point{box.x + x, box.y + y}; };
  const point origin = places.junction(drawn, drawn.from);
  const point tip = at(origin.x, places.cell_box(drawn.from).bottom());
  ui.line(at(origin.x, origin.y), {tip.x, tip.y + 4}, paint, 1.5F);
  ui.arrow_head(tip, {tip.x, tip.y + 1}, paint, 7);
  for (const std::size_t end : drawn.to) {
    const point joint = places.junction(drawn, end);
    const point plug = at(joint.x, places.cell_box(end).bottom());
    // An end in another row is reached by way of the tile's margin.
    const float turn = joint.y == origin.y ? joint.x : tile_padding / 2;
    ui.line(at(origin.x, origin.y), at(turn, origin.y), paint, 1.5F);
    ui.line(at(turn, origin.y), at(turn, joint.y), paint, 1.5F);
    ui.line(at(turn, joint.y), at(joint.x, joint.y), paint, 1.5F);
    // A member that is still at work has given the gate nothing yet.
    const bool at_work = picture.cells[end].shade == tone::waiting;
    const colour stub = at_work ? ui.colours[tone::waiting].solid : paint;
    ui.line(at(joint.x, joint.y), plug, stub, 1.5F);
    ui.disc(plug, 3, stub);
    if (at_work) ui.disc(plug, 1.8F, ui.colours.panel);
  }
}

// Beside the wire's end if there is room, and otherwise on the wire.
void draw_wire_label(canvas& ui, const wire& drawn, const grid& places, rect box) {
  const point origin = places.junction(drawn, drawn.from);
  rect lane{box.x + tile_padding, box.y + origin.y - lane_height / 2, box.w - 2 * tile_padding,
            lane_height};
  rect before = lane.cut_left(origin.x - tile_padding + 8);
  before.cut_right(16);
  if (chip_width(ui, drawn.label) <= lane.w || lane.w > before.w) {
    chip_left(ui, lane, drawn.label, drawn.shade);
  } else {
    chip_right(ui, before, drawn.label, drawn.shade);
  }
}

void draw_queue(canvas& ui, session& shown, const queue& drawn, float label_width, rect row) {
  constexpr float count_room = 52;
  ui.text(row.cut_left(label_width), drawn.label, face::small, ui.colours.muted);
  std::size_t left = drawn.length;
  for (const badge& each : drawn.first) {
    const float reserve = left > 1 ? count_room : 0;
    if (left < drawn.length && chip_width(ui, each.label) + reserve > row.w) break;
    row.w -= reserve;
    const tone shade = each.task == shown.selected().task ? tone::accent : each.shade;
    if (ui.clicked(chip_left(ui, row, each.label, shade))) shown.select(each.task);
    row.w += reserve;
    --left;
  }
  if (drawn.length == 0) ui.text(row, "none", face::small, faded(ui.colours.muted, 0.7F));
  if (left > 0) ui.text(row, "+" + replay::with_commas(left), face::small, ui.colours.text);
}

}  // namespace

float height_of(const tile& picture, float width) {
  return grid(picture, width).bottom() + times(picture.queues.size(), queue_height) + 4;
}

void draw_tile(canvas& ui, session& shown, const tile& picture, rect box) {
  const bool chosen =
      picture.object != object_id::none && picture.object == shown.selected().object;
  ui.fill(box, ui.colours.panel, 7);
  ui.outline(box, chosen ? ui.colours[tone::accent].solid : ui.colours.border, 7, chosen ? 2 : 1);
  rect heading = rect(box).cut_top(heading_height).inset(tile_padding, 0);
  const float title_room = std::min(ui.width(picture.title, face::small_strong), heading.w * 0.55F);
  for (const badge& each : picture.status) {
    if (chip_width(ui, each.label) + title_room + 5 > heading.w) break;
    chip_right(ui, heading, each.label, each.shade);
  }
  ui.text(heading, picture.title, face::small_strong, ui.colours.text);

  const grid places(picture, box.w);
  for (std::size_t index = 0; index < std::min(picture.cells.size(), places.places()); ++index) {
    cell drawn = picture.cells[index];
    // Spare cells get no row of their own, so the last that fits stands for the rest.
    if (index + 1 == places.places() && index + 1 < picture.cells.size() && drawn.vacant &&
        !drawn.corner.empty())
      drawn.corner += " and up";
    draw_cell(ui, shown, drawn, places.cell_box(index).moved(box.x, box.y));
  }
  for (const wire& each : picture.wires) draw_wire(ui, picture, each, places, box);
  for (const wire& each : picture.wires) draw_wire_label(ui, each, places, box);
  rect rest = box.inset(tile_padding, 0);
  rest.cut_top(places.bottom() - 2);
  float label_width = 0;
  for (const queue& each : picture.queues) {
    label_width = std::max(label_width, ui.width(each.label, face::small) + 10);
  }
  for (const queue& each : picture.queues)
    draw_queue(ui, shown, each, label_width, rest.cut_top(queue_height));
  if (picture.object != object_id::none && ui.clicked(box)) shown.select(picture.object);
}

}  // namespace orrery::visualizer
