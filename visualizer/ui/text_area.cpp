#include "ui/text_area.hpp"

#include <utf8.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>

namespace orrery::visualizer {
namespace {

// Well past what can be saved, so that a long paste is refused with its reason and not cut short.
constexpr std::size_t longest_typed = 32'768;

bool continues_a_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

}  // namespace

text_area::text_area(std::string text, bool has_lines)
    : text_(std::move(text)), has_lines_(has_lines), caret_(text_.size()) {
  fold(nullptr, 0);
}

std::size_t text_area::before(std::size_t place) const {
  if (place > 0) --place;
  while (place > 0 && continues_a_character(text_[place])) --place;
  return place;
}

std::size_t text_area::after(std::size_t place) const {
  if (place < text_.size()) ++place;
  while (place < text_.size() && continues_a_character(text_[place])) ++place;
  return place;
}

std::string_view text_area::between(std::size_t begin, std::size_t end) const {
  return std::string_view(text_).substr(begin, end - begin);
}

std::size_t text_area::caret_line() const {
  const auto next = std::partition_point(lines_.begin() + 1, lines_.end(),
                                         [&](const line& each) { return each.begin <= caret_; });
  return static_cast<std::size_t>(next - lines_.begin()) - 1;
}

void text_area::insert(std::string more) {
  if (!has_lines_) std::replace(more.begin(), more.end(), '\n', ' ');
  if (text_.size() + more.size() > longest_typed) {
    more.resize(longest_typed - std::min(longest_typed, text_.size()));
    more.erase(utf8::find_invalid(more.begin(), more.end()), more.end());
  }
  text_.insert(caret_, more);
  caret_ += more.size();
  follows_caret_ = true;
  fold(nullptr, 0);
}

void text_area::erase(std::size_t begin, std::size_t end) {
  text_.erase(begin, end - begin);
  caret_ = begin;
  fold(nullptr, 0);
}

void text_area::move_by_line(bool up) {
  const std::size_t from = caret_line();
  if (up ? from == 0 : from + 1 == lines_.size()) return;
  const line to = lines_[up ? from - 1 : from + 1];
  std::size_t place = to.begin;
  for (std::size_t at = lines_[from].begin; at < caret_ && place < to.end; at = after(at))
    place = after(place);
  caret_ = place;
}

void text_area::press(const key_press& pressed) {
  follows_caret_ = true;
  // With Ctrl, by words. Neither search finds a space at the edge, and npos + 1 is 0.
  const std::size_t left = !pressed.control ? before(caret_)
                           : caret_ < 2     ? 0
                                            : text_.find_last_of(" \n", caret_ - 2) + 1;
  const std::size_t right = pressed.control
                                ? std::min(text_.find_first_of(" \n", caret_ + 1), text_.size())
                                : after(caret_);
  switch (pressed.code) {
    case key::character: {
      std::string bytes;
      utf8::unchecked::append(pressed.character, std::back_inserter(bytes));
      if (!pressed.control) insert(bytes);
      break;
    }
    case key::enter: insert("\n"); break;
    case key::backspace: erase(left, caret_); break;
    case key::erase: erase(caret_, right); break;
    case key::left: caret_ = left; break;
    case key::right: caret_ = right; break;
    case key::up:
    case key::down: move_by_line(pressed.code == key::up); break;
    case key::home: caret_ = pressed.control ? 0 : lines_[caret_line()].begin; break;
    case key::end: caret_ = pressed.control ? text_.size() : lines_[caret_line()].end; break;
    default: break;
  }
}

void text_area::fold(canvas* ui, float room) {
  lines_.clear();
  for (std::size_t begin = 0; begin <= text_.size();) {
    const std::size_t end = std::min(text_.find('\n', begin), text_.size());
    if (ui == nullptr || begin == end) {
      lines_.push_back({begin, end});
    } else {
      for (const std::string_view part :
           ui->wrap(between(begin, end), face::body, room, SIZE_MAX)) {
        const auto offset = static_cast<std::size_t>(part.data() - text_.data());
        lines_.push_back({offset, offset + part.size()});
      }
    }
    begin = end + 1;
  }
}

bool text_area::draw(canvas& ui, rect box, std::string_view hint, bool has_focus) {
  constexpr float height = 20;
  const colour accent = ui.colours[tone::accent].solid;
  ui.fill(box, has_focus ? ui.colours.panel : ui.colours.well, 6);
  ui.outline(box, has_focus ? accent : ui.colours.border, 6, has_focus ? 2 : 1);
  rect inside = box.inset(2, 4);
  inside.cut_left(6);
  if (text_.empty()) ui.paragraph(inside, hint, face::body, faded(ui.colours.muted, 0.75F), 3);
  fold(&ui, inside.w - scroller::bar_width - 4);

  const bool is_clicked = ui.clicked(box);
  if (is_clicked) {
    const point at = ui.pointer().at;
    const auto row =
        static_cast<std::size_t>(std::max(0.0, at.y - inside.y + scroll_.offset()) / height);
    const line hit = lines_[std::min(row, lines_.size() - 1)];
    for (caret_ = hit.begin; caret_ < hit.end; caret_ = after(caret_)) {
      if (inside.x + ui.width(between(hit.begin, caret_), face::body) + 4 > at.x) break;
    }
  }
  const std::size_t caret_at = caret_line();
  if (std::exchange(follows_caret_, false)) scroll_.reveal(times(caret_at, height), height);
  scroll_.rows(ui, inside, lines_.size(), height, [&](std::size_t index, rect row) {
    const line drawn = lines_[index];
    ui.text(row, between(drawn.begin, drawn.end), face::body, ui.colours.text);
    if (!has_focus || index != caret_at) return;
    const float x = row.x + ui.width(between(drawn.begin, caret_), face::body);
    ui.fill({x, row.y + 1, 1.5F, height - 2}, accent);
  });
  return is_clicked;
}

}  // namespace orrery::visualizer
