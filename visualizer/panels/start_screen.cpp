#include "panels/start_screen.hpp"

#include <algorithm>
#include <cmath>

#include "replay/names.hpp"

namespace orrery::visualizer {
namespace {

constexpr std::array<float, 3> row_heights{32, 44, 44};

struct list_words {
  std::string_view heading;
  std::string_view none;
  std::string_view advice;
};

constexpr std::array<list_words, 3> words_of_lists{{
    {"LESSONS", "No lessons are installed", "They belong in share/orrery/tutorials."},
    {"RECENT TRACES", "None yet", "Record one with `orrery run FILE.cpp`."},
    {"RUNNING PROCESSES", "None",
     "Any program of yours that uses Orrery can be watched as it runs."},
}};

void draw_emblem(canvas& ui, point sun) {
  struct planet {
    float orbit;
    float angle;
    tone shade;
  };
  ui.disc(sun, 9, ui.colours[tone::ready].solid);
  for (const planet each : {planet{19, 2.4F, tone::running}, planet{30, -0.7F, tone::waiting},
                            planet{41, 0.8F, tone::shield}}) {
    ui.ring(sun, each.orbit, faded(ui.colours.muted, 0.5F), 1.2F);
    ui.disc({sun.x + each.orbit * std::cos(each.angle), sun.y + each.orbit * std::sin(each.angle)},
            4.5F, ui.colours[each.shade].solid);
  }
}

}  // namespace

start_screen::start_screen(library& traces)
    : traces_(&traces),
      lessons_(traces.lessons()),
      recent_(traces.recent_traces()),
      processes_(traces.processes()) {
  if (lessons_.empty()) focus_ = recent;
}

std::size_t start_screen::length_of(list which) const {
  return std::array{lessons_.size(), recent_.size(), processes_.size()}[which];
}

void start_screen::choose(list which, std::size_t index) {
  if (index >= length_of(which) || (which == lessons && recording_ == index)) return;
  focus_ = which;
  index_ = index;
  traces_->cancel_recording();
  recording_.reset();
  if (which == recent) choice_ = {recent_[index], {}};
  if (which == processes) choice_ = {{}, {}, processes_[index].id};
  if (which != lessons) return;
  recording_ = index;
  traces_->begin_recording(lessons_[index]);
}

std::optional<recorded_lesson> start_screen::take_choice() {
  if (recording_) choice_ = traces_->finished_recording();
  if (choice_) recording_.reset();
  return std::exchange(choice_, std::nullopt);
}

void start_screen::press(const key_press& pressed) {
  if (pressed.code == key::tab || pressed.code == key::right || pressed.code == key::left) {
    // To the next list that has anything in it, going round.
    for (int tries = 0; tries < 3; ++tries) {
      focus_ = static_cast<list>((focus_ + (pressed.code == key::left ? 2 : 1)) % 3);
      if (length_of(focus_) > 0) break;
    }
    index_ = 0;
  } else if (pressed.code == key::down && index_ + 1 < length_of(focus_)) {
    ++index_;
  } else if (pressed.code == key::up && index_ > 0) {
    --index_;
  } else if (pressed.code == key::enter) {
    choose(focus_, index_);
  } else if (pressed.code == key::escape) {
    traces_->cancel_recording();
    recording_.reset();
  }
  scrolls_[focus_].reveal_row(index_, row_heights[focus_]);
}

void start_screen::draw_list(canvas& ui, list which, rect box) {
  rect inside = panel(ui, box).inset(6, 4);
  panel_heading(ui, inside, words_of_lists[which].heading);
  if (length_of(which) == 0) {
    empty_note(ui, inside, words_of_lists[which].none, words_of_lists[which].advice);
    return;
  }
  const float height = row_heights[which];
  inside.h = std::floor(inside.h / height) * height;
  scrolls_[which].rows(ui, inside, length_of(which), height, [&](std::size_t index, rect row) {
    if (list_row(ui, row.inset(0, 1), which == focus_ && index == index_)) choose(which, index);
    row = row.inset(10, 4);
    if (which == lessons) {
      if (recording_ == index) chip_right(ui, row, "compiling and running…", tone::running);
      ui.text(row.cut_left(30), replay::printable(lessons_[index].number), face::strong,
              ui.colours[tone::accent].ink);
      ui.text(row, replay::printable(lessons_[index].title), face::body, ui.colours.text);
      return;
    }
    if (which == processes) {
      rect top = row.cut_top(row.h / 2);
      ui.text_right(top, std::to_string(processes_[index].id), face::small, ui.colours.muted);
      ui.text(top, processes_[index].name, face::strong, ui.colours.text);
      ui.text(row, processes_[index].command, face::small, ui.colours.muted);
      return;
    }
    const std::string path = replay::printable(recent_[index]);
    const std::size_t name = path.rfind('/') + 1;
    ui.text(row.cut_top(row.h / 2), path.substr(name), face::strong, ui.colours.text);
    ui.text(row, path.substr(0, name), face::small, ui.colours.muted);
  });
}

void start_screen::draw(canvas& ui, rect box) {
  box = box.inset(std::max(16.F, (box.w - 960) / 2), std::max(12.F, (box.h - 780) / 2));
  rect banner = box.cut_top(112);
  draw_emblem(ui, banner.cut_left(100).centre());
  banner = banner.inset(12, 20);
  ui.text(banner.cut_top(44), "Orrery", face::title, ui.colours.text);
  ui.text(banner, "Turn an asynchronous program by hand, one step at a time.", face::sentence,
          ui.colours.muted);
  ui.text(box.cut_bottom(40),
          "Choose with the arrows and Enter, or drop a .orr file on this window.", face::body,
          ui.colours.muted, align::centre);
  draw_list(ui, lessons, box.cut_left(box.w * 0.52F));
  box.cut_left(12);
  draw_list(ui, processes, box.cut_bottom(box.h * 0.42F));
  box.cut_bottom(12);
  draw_list(ui, recent, box);
}

}  // namespace orrery::visualizer
