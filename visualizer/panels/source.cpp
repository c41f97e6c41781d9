#include "panels/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "panels/looks.hpp"
#include "replay/names.hpp"
#include "replay/outline.hpp"

namespace orrery::visualizer {
namespace {

constexpr float code_line_height = 19;

// Pins the tasks by name if there is room, or else by number, or else as a count. With no room
// at all, the pin is a dot in the margin.
void draw_pins(canvas& ui, session& shown, const std::vector<const replay::task*>& tasks, rect room,
               rect margin) {
  constexpr std::size_t most_pins = 4;
  const auto pin = [&](const replay::task& task, const std::string& label) {
    const tone shade = task.id == shown.selected().task ? tone::accent : tone::waiting;
    rect box = margin;
    if (chip_width(ui, label) <= room.w) {
      box = chip_right(ui, room, label, shade);
    } else {
      ui.disc({margin.x + 4, margin.centre().y}, 3, ui.colours[shade].solid);
    }
    if (ui.hovered(box)) {
      ui.tooltip(fmt::format("{} waits for {}", shown.title_of(task.id),
                             replay::waiting_for(shown.run(), shown.now(), task)));
    }
    if (ui.clicked(box)) shown.select(task.id);
  };
  for (const bool by_name : {true, false}) {
    if (tasks.size() > most_pins) break;
    const auto label_of = [&](task_id id) { return by_name ? shown.title_of(id) : number_of(id); };
    float needed = -5;
    for (const replay::task* task : tasks) needed += chip_width(ui, label_of(task->id)) + 5;
    if (needed > room.w) continue;
    std::for_each(tasks.rbegin(), tasks.rend(),
                  [&](const replay::task* task) { pin(*task, label_of(task->id)); });
    return;
  }
  const std::string count = replay::count_of(tasks.size(), "task");
  pin(*tasks.front(),
      chip_width(ui, count) <= room.w ? count : "×" + replay::with_commas(tasks.size()));
}

// Marks a line that has a breakpoint, and sets or clears one on a click.
void draw_breakpoint(canvas& ui, session& shown, const std::string& path, std::uint64_t line,
                     rect box) {
  if (!shown.can_break) return;
  const bool is_set = shown.breaks.has(path, line);
  if (is_set) ui.fill(box.inset(2, 1), ui.colours[tone::failure].wash, 4);
  if (is_set || ui.hovered(box))
    ui.outline(box.inset(2, 1), ui.colours[tone::failure].solid, 4, is_set ? 2 : 1);
  if (ui.hovered(box))
    ui.tooltip(is_set ? "The process pauses at this line" : "Pause at this line (B)");
  if (ui.clicked(box)) shown.breaks.toggle(path, line);
}

}  // namespace

colour colour_of(const theme& colours, token kind) {
  switch (kind) {
    case token::keyword: return colours[tone::waiting].ink;
    case token::suspension: return colours[tone::shield].solid;
    case token::literal: return colours[tone::running].ink;
    case token::comment: return colours.muted;
    default: return colours.text;
  }
}

void source_panel::open(const session& shown, const std::string& path) {
  if (path != path_) {
    path_ = path;
    lines_ = colour_source(shown.run().sources().at(path));
    folded_at_ = 0;
  }
  const auto line_of = [&](site_id id) -> std::size_t {
    const replay::site* site = shown.run().find(id);
    return site != nullptr && site->file == path_ ? site->line : 0;
  };
  lit_ = line_of(shown.here().site());
  if (const replay::task* actor = shown.now().acting_task(); lit_ == 0 && actor != nullptr) {
    lit_ = line_of(actor->site);
  }
  pins_.clear();
  for (const auto& [site, waiting] : shown.census().suspended_at) {
    tasks& pinned = pins_[line_of(site)];
    pinned.insert(pinned.end(), waiting.begin(), waiting.end());
  }
}

void source_panel::show_next_file(const session& shown) {
  const auto& sources = shown.run().sources();
  if (sources.empty()) return;
  const auto next = sources.upper_bound(path_);
  open(shown, (next == sources.end() ? sources.begin() : next)->first);
}

float source_panel::width_wanted(canvas& ui, const session& shown) {
  constexpr std::size_t most_columns = 72;
  constexpr float gutter_and_pin = 100;
  if (columns_ == 0) {
    for (const auto& [path, text] : shown.run().sources()) {
      std::size_t column = 0;
      for (const char byte : text) {
        column = byte == '\n' ? 0 : column + 1;
        columns_ = std::clamp(column, columns_, most_columns);
      }
    }
  }
  return times(columns_, ui.width("0", face::code)) + gutter_and_pin;
}

// Shows what has just been selected, or else the place of this step.
void source_panel::follow(const session& shown) {
  // A live process's trace may be newer with no new step, and then the reader keeps their place.
  const bool has_moved = std::exchange(followed_step_, shown.step()) != shown.step();
  if (!has_moved && followed_ == shown.selected() && !path_.empty()) return open(shown, path_);
  std::vector<site_id> places;
  if (std::exchange(followed_, shown.selected()) != shown.selected()) {
    if (const auto* task = shown.now().find(followed_.task)) places = {task->site, task->function};
    if (const auto* life = shown.past().find(followed_.task)) places.push_back(life->started_at);
    if (const auto* life = shown.past().find(followed_.object)) places.push_back(life->site);
  }
  places.push_back(shown.here().site());
  if (const replay::task* actor = shown.now().acting_task()) places.push_back(actor->site);
  if (path_.empty() && !shown.past().tasks.empty()) {
    places.push_back(shown.past().tasks.begin()->second.started_at);
  }
  const auto& sources = shown.run().sources();
  for (const site_id place : places) {
    const replay::site* site = shown.run().find(place);
    if (site == nullptr || !sources.contains(site->file)) continue;
    wanted_ = site->line;
    open(shown, site->file);
    return;
  }
  open(shown, path_.empty() ? sources.begin()->first : path_);
}

void source_panel::fold(canvas& ui, float room) {
  constexpr std::size_t most_rows = 50;
  folded_at_ = room;
  rows_.clear();
  for (std::size_t line = 0; line < lines_.size(); ++line) {
    const std::string_view text = lines_[line].text;
    const std::size_t margin = std::min(text.find_first_not_of(' '), text.size());
    float indent = std::min(ui.width(text.substr(0, margin), face::code), room / 3);
    const auto add = [&](std::string_view part) {
      const auto begin = static_cast<std::size_t>(part.data() - text.data());
      rows_.push_back({line, begin, begin + part.size(), indent});
    };
    const auto halves = ui.wrap(text.substr(margin), face::code, room - indent, 2);
    add(halves.empty() ? text.substr(margin) : halves.front());
    if (halves.size() < 2) continue;
    indent += ui.width("    ", face::code);
    for (const auto part : ui.wrap(halves.back(), face::code, room - indent, most_rows)) add(part);
  }
}

void source_panel::draw_row(canvas& ui, session& shown, const row& part, rect box,
                            float gutter) const {
  const source_line& line = lines_[part.line];
  const bool lit = part.line + 1 == lit_;
  if (lit) {
    ui.fill(box, ui.colours[tone::running].wash);
    ui.fill({box.x, box.y, 3, box.h}, ui.colours[tone::running].solid);
  }
  const rect margin = box.cut_left(gutter);
  const rect number = margin.inset(6, 0);
  if (&part == rows_.data() || (&part - 1)->line != part.line) {
    draw_breakpoint(ui, shown, path_, part.line + 1, margin);
    ui.text(number, std::to_string(part.line + 1), face::code,
            lit ? ui.colours[tone::running].ink : faded(ui.colours.muted, 0.7F), align::right);
  }
  box.cut_left(part.indent);
  for (std::size_t begin = part.begin, end = begin; begin < part.end; begin = end) {
    while (end < part.end && line.tokens[end] == line.tokens[begin]) ++end;
    ui.text_left(box, std::string_view(line.text).substr(begin, end - begin), face::code,
                 colour_of(ui.colours, line.tokens[begin]), 0);
  }
  // The last row of a folded line has the most room.
  const auto pinned = pins_.find(part.line + 1);
  if (pinned != pins_.end() && part.end + 1 >= line.text.size()) {
    box.cut_left(2);
    draw_pins(ui, shown, pinned->second, box, margin);
  }
}

// With no source text, the places where tasks wait are all there is to show.
void source_panel::draw_places(canvas& ui, session& shown, rect box) {
  const rect note = box.cut_top(64).inset(10, 0);
  ui.paragraph(
      note, "This trace carries no source text. To see it here, name its folder with --source DIR.",
      face::body, ui.colours.muted, 3);
  const auto& suspended = shown.census().suspended_at;
  scroll_.rows(ui, box, suspended.size(), 24, [&](std::size_t index, rect line) {
    const auto& [site, waiting] = *std::next(suspended.begin(), static_cast<std::ptrdiff_t>(index));
    line.cut_left(10);
    const std::string place = replay::place_of(shown.run(), site);
    const rect label = line.cut_left(line.w / 2);
    if (const replay::site* where = shown.run().find(site))
      draw_breakpoint(ui, shown, where->file, where->line, label.moved(-7, 0));
    ui.text(label, place.empty() ? "unknown" : place, face::code, ui.colours.text);
    draw_pins(ui, shown, waiting, line, line);
  });
}

void source_panel::draw(canvas& ui, session& shown, rect box) {
  rect inside = panel(ui, box);
  rect heading = panel_heading(ui, inside, "SOURCE");
  const std::size_t files = shown.run().sources().size();
  if (files == 0) {
    draw_places(ui, shown, inside);
    return;
  }
  if (std::exchange(version_, shown.version()) != shown.version()) follow(shown);
  if (files > 1 && text_button(ui, heading, replay::count_of(files, "file"), "Next file (f)")) {
    show_next_file(shown);
  }
  ui.text(heading, replay::printable(path_.substr(path_.rfind('/') + 1)), face::small,
          ui.colours.text);

  inside.cut_bottom(4);
  const float gutter = ui.width(std::to_string(lines_.size()), face::code) + 14;
  const float room = inside.w - gutter - scroller::bar_width;
  if (room != folded_at_) fold(ui, room);
  if (const std::size_t line = std::exchange(wanted_, 0); line != 0) {
    const auto first = std::partition_point(rows_.begin(), rows_.end(),
                                            [&](const row& each) { return each.line + 1 < line; });
    const float around = std::floor(inside.h * 0.3F / code_line_height) * code_line_height;
    scroll_.reveal(times(first - rows_.begin(), code_line_height) - around,
                   2 * around + code_line_height);
  }
  inside.h = std::floor(inside.h / code_line_height) * code_line_height;
  scroll_.rows(ui, inside, rows_.size(), code_line_height, [&](std::size_t index, rect line) {
    draw_row(ui, shown, rows_[index], line, gutter);
  });
}

}  // namespace orrery::visualizer
