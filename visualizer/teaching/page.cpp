#include "teaching/page.hpp"

#include <algorithm>
#include <cctype>
#include <string>
#include <utility>
#include <vector>

#include "replay/names.hpp"

namespace orrery::visualizer {
namespace {

struct phrase {
  enum class kind : std::uint8_t { plain, stressed, code, link };

  kind is = kind::plain;
  std::string_view text;
  std::size_t length = 0;  // with its marks
  step_number step = 0;
};

// One of these openings, and then the number of a step.
phrase link_at(std::string_view text, std::initializer_list<std::string_view> openings,
               step_number last) {
  constexpr std::size_t most_digits = 9;
  for (const std::string_view opening : openings) {
    if (!text.starts_with(opening)) continue;
    const std::size_t end =
        std::min(text.find_first_not_of("0123456789", opening.size()), text.size());
    const std::string digits(text.substr(opening.size(), end - opening.size()));
    if (digits.empty() || digits.size() > most_digits || std::stoul(digits) > last) continue;
    return {phrase::kind::link, text.substr(0, end), end,
            static_cast<step_number>(std::stoul(digits))};
  }
  return {};
}

phrase marked_at(std::string_view text, bool begins_word) {
  for (const std::string_view mark : {"`", "**", "*"}) {
    if (!text.starts_with(mark) || (mark != "`" && !begins_word)) continue;
    const std::size_t close = text.find(mark, mark.size() + 1);
    if (close == std::string_view::npos || text[mark.size()] == ' ') continue;
    return {mark == "`" ? phrase::kind::code : phrase::kind::stressed,
            text.substr(mark.size(), close - mark.size()), close + mark.size()};
  }
  // A link to a file or a page is shown as its words alone: nothing is ever opened from here.
  if (!text.starts_with('[') || !begins_word) return {};
  const std::size_t middle = text.find(']');
  const std::size_t close = text.find(')', middle);
  if (close == std::string_view::npos || text[middle + 1] != '(') return {};
  return {phrase::kind::plain, text.substr(1, middle - 1), close + 1};
}

std::vector<phrase> phrases_of(std::string_view text, bool links_steps, step_number last) {
  std::vector<phrase> phrases;
  std::size_t plain_from = 0;
  bool lists_steps = false;  // just after "steps 3", as in "steps 3, 5 and 8"
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const bool begins_word = at == 0 || std::isalnum(static_cast<unsigned char>(text[at - 1])) == 0;
    phrase next = marked_at(rest, begins_word);
    if (next.length == 0 && links_steps && begins_word)
      next = link_at(rest, {"step ", "Step ", "steps ", "Steps "}, last);
    const bool goes_on = next.length == 0 && lists_steps;
    if (goes_on) next = link_at(rest, {", ", " and ", " to "}, last);
    lists_steps = next.is == phrase::kind::link && (goes_on || rest.substr(1, 4) == "teps");
    if (next.length == 0) {
      ++at;
      continue;
    }
    const std::size_t joint = goes_on ? next.text.rfind(' ') + 1 : 0;
    next.text.remove_prefix(joint);
    phrases.push_back({phrase::kind::plain, text.substr(plain_from, at + joint - plain_from)});
    phrases.push_back(next);
    plain_from = at += next.length;
  }
  phrases.push_back({phrase::kind::plain, text.substr(plain_from)});
  return phrases;
}

void draw_part(page& sheet, const phrase& whole, std::string_view part, rect box, face style,
               colour paint) {
  canvas& ui = sheet.ui;
  if (whole.is == phrase::kind::code) paint = ui.colours[tone::waiting].ink;
  if (whole.is == phrase::kind::link) {
    const shades& accent = ui.colours[tone::accent];
    paint = accent.ink;
    if (ui.hovered(box) || sheet.shown.step() == whole.step)
      ui.fill(box.inset(-2, 0), accent.wash, 4);
    ui.fill({box.x, box.bottom() - 3, box.w - 1, 1}, faded(accent.solid, 0.6F));
    if (ui.clicked(box)) sheet.shown.go_to(whole.step);
  }
  ui.text(box, part, style, paint);
}

}  // namespace

rect page::row(float height) {
  const rect taken{next_.x, next_.y, next_.w, height};
  next_.y += height;
  return taken;
}

void page::prose(std::string_view text, colour paint, face style, float indent) {
  bool is_first = true;
  for (const std::string_view line : replay::lines_of(text)) {
    if (line.empty()) continue;
    if (!std::exchange(is_first, false)) gap(6);
    paragraph(replay::printable(line), paint, style, indent);
  }
}

void page::paragraph(std::string_view text, colour paint, face style, float indent) {
  constexpr float slack = 9;  // for the comma or full stop that follows code or a link
  const float height = fonts::height(style) + 4;
  const float whole = next_.w - indent - slack;
  float used = 0;
  for (const phrase& each : phrases_of(text, links_steps, shown.run().last_step())) {
    face letters = each.is == phrase::kind::code ? face::code : style;
    if (each.is == phrase::kind::stressed && style == face::body) letters = face::strong;
    for (std::string_view rest = each.text; !rest.empty();) {
      if (used == 0 && rest.starts_with(' ')) {
        rest.remove_prefix(1);
        continue;
      }
      const std::string_view word =
          each.is == phrase::kind::link ? rest : rest.substr(0, rest.find(' ', 1));
      const float needed = ui.width(word, letters);
      const float room = whole - used + (needed <= slack ? slack : 0);
      const bool fits = used == 0 || needed <= room || (needed > whole && room > 3 * height);
      if (fits) {
        const std::string_view part = ui.wrap(rest, letters, room, 2).front();
        const float width = std::min(ui.width(part, letters), whole + slack);
        draw_part(*this, each, part, {next_.x + indent + used, next_.y, width + 1, height}, letters,
                  paint);
        used += width;
        rest.remove_prefix(part.size());
      }
      if (rest.empty()) break;
      used = 0;
      gap(height);
    }
  }
  if (used > 0) gap(height);
}

void page::aside(std::string_view label, std::string_view text, tone shade) {
  constexpr point padding{9, 5};
  const auto fill = [&](page& inner) {
    if (!label.empty()) ui.text(inner.row(19), label, face::small_strong, ui.colours[shade].ink);
    inner.prose(text, ui.colours.text);
  };
  const rect box = row(measure(ui, shown, next_.w - padding.x, fill) + 2 * padding.y);
  ui.fill(box, ui.colours[shade].wash, 6);
  page inner(ui, shown, {box.x + padding.x, box.y + padding.y, box.w - padding.x, 0});
  fill(inner);
}

}  // namespace orrery::visualizer
