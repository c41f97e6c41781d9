#include "teaching/quiz.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace orrery::visualizer {
namespace {

constexpr float choice_indent = 30;

void draw_choices(page& sheet, const replay::question& asked, attempt& tried, bool is_brief) {
  std::vector<std::size_t> listed;
  for (std::size_t index = 0; index < asked.choices.size(); ++index) {
    if (!is_brief || !tried.is_revealed || !asked.answer || asked.answer == index ||
        tried.picked == index) {
      listed.push_back(index);
    }
  }
  // A wide page is a low one, so its choices stand side by side.
  std::size_t columns = sheet.width() > 540 ? 2 : 1;
  float widest = 0;
  for (const std::string& each : asked.choices)
    widest = std::max(widest, sheet.ui.width(each, face::body));
  if (columns == 2 && times(listed.size(), widest + choice_indent + 20) < sheet.width())
    columns = std::max(columns, listed.size());
  const float width = (sheet.width() - times(columns - 1, 6)) / static_cast<float>(columns);
  for (std::size_t first = 0; first < listed.size(); first += columns) {
    const rect top = sheet.row(0);
    float height = 0;
    for (std::size_t at = first; at < std::min(first + columns, listed.size()); ++at) {
      const std::size_t index = listed[at];
      tone shade = tone::neutral;
      if (tried.picked == index) shade = asked.answer ? tone::failure : tone::accent;
      if (tried.is_revealed && asked.answer == index) shade = tone::running;
      page cell(sheet.ui, sheet.shown, {top.x + times(at - first, width + 6), top.y, width, 0});
      if (draw_choice(cell, index, asked.choices[index], shade, !tried.is_revealed))
        tried.pick(asked, index);
      height = std::max(height, cell.height());
    }
    sheet.gap(height);
  }
}

}  // namespace

void attempt::pick(const replay::question& asked, std::size_t choice) {
  if (is_revealed || choice >= asked.choices.size()) return;
  picked = choice;
  is_revealed = true;
}

std::string_view verdict_of(const replay::question& asked, const attempt& tried) {
  if (!tried.is_revealed) return "question";
  if (!tried.picked || !asked.answer) return "answered";
  return tried.picked == asked.answer ? "right" : "wrong";
}

bool draw_choice(page& sheet, std::size_t index, std::string_view text, tone shade,
                 bool is_clickable) {
  canvas& ui = sheet.ui;
  const auto fill = [&](page& inner) {
    inner.links_steps = false;
    inner.prose(text, ui.colours.text, face::body, choice_indent);
  };
  const rect box = sheet.row(page::measure(ui, sheet.shown, sheet.width(), fill) + 6);
  sheet.gap(4);
  if (is_clickable && ui.hovered(box)) shade = tone::accent;
  const bool is_plain = shade == tone::neutral;
  const shades& paint = ui.colours[shade];
  ui.fill(box, is_plain ? ui.colours.well : paint.wash, 6);
  ui.outline(box, is_plain ? ui.colours.border : paint.solid, 6);
  const rect number{box.x + 5, box.y + 4, 18, 18};
  ui.fill(number, is_plain ? ui.colours[tone::accent].wash : ui.colours.panel, 5);
  ui.text(number, std::to_string(index + 1), face::small_strong,
          is_plain ? ui.colours[tone::accent].ink : paint.ink, align::centre);
  page inner(ui, sheet.shown, box.moved(0, 3));
  fill(inner);
  return is_clickable && ui.clicked(box);
}

void draw_question(page& sheet, const replay::question& asked, attempt& tried, bool is_brief) {
  canvas& ui = sheet.ui;
  sheet.prose(asked.prompt, ui.colours.text, face::strong);
  sheet.gap(5);
  draw_choices(sheet, asked, tried, is_brief);
  if (!tried.is_revealed) {
    if (is_brief || !asked.has_answer()) return;
    rect row = sheet.row(28);
    if (text_button(ui, row, "show the answer", "Page Down")) tried.is_revealed = true;
    return;
  }
  if (!asked.has_answer()) {
    sheet.prose("This copy holds no answer. Step on, and see.", ui.colours.muted);
    return;
  }
  const std::string_view verdict = verdict_of(asked, tried);
  std::string label = verdict == "right" ? "RIGHT" : "THE ANSWER";
  if (verdict == "wrong") label = "NOT QUITE: THE ANSWER";
  if (asked.answer && verdict != "right") label += " IS " + std::to_string(*asked.answer + 1);
  sheet.aside(label, asked.why, verdict == "wrong" ? tone::ready : tone::running);
}

}  // namespace orrery::visualizer
