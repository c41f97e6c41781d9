#include "teaching/lesson_text.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "panels/source.hpp"
#include "replay/names.hpp"

namespace orrery::visualizer {
namespace {

using lesson_block = lesson_text::block;
using block_kind = lesson_block::kind;
using replay::without_outer_spaces;

// "| `a` | b | c |" reads as "`a`: b · c".
std::string table_row_as_item(std::string_view line) {
  std::string item;
  for (std::size_t cells = 0; line.size() > 1; ++cells) {
    line.remove_prefix(1);
    const std::string_view cell = line.substr(0, line.find('|'));
    if (cells > 0) item += cells == 1 ? ": " : " · ";
    item += without_outer_spaces(cell);
    line.remove_prefix(cell.size());
  }
  return item;
}

std::vector<lesson_block> blocks_of(std::string_view markdown) {
  std::vector<lesson_block> blocks;
  bool is_fenced = false;
  bool may_go_on = false;  // the next line of prose belongs to the last block
  for (const std::string_view whole : replay::lines_of(markdown)) {
    const std::string_view line = without_outer_spaces(whole);
    const bool goes_on = std::exchange(may_go_on, false);
    if (line.starts_with("```")) {
      is_fenced = !is_fenced;
      const std::string language(line.substr(3));
      if (is_fenced)
        blocks.push_back(
            {language == "story" ? block_kind::story : block_kind::code, {}, language});
    } else if (is_fenced) {
      blocks.back().text.append(whole) += '\n';
    } else if (line.empty() || line.starts_with("<") || line.starts_with("![")) {
      continue;  // the replay stands in for the picture
    } else if (const std::size_t level = line.find_first_not_of('#');
               level != 0 && level < line.size() && line[level] == ' ') {
      blocks.push_back({level == 1 ? block_kind::title : block_kind::heading,
                        std::string(line.substr(level + 1))});
    } else if (line.starts_with("|-")) {
      if (!blocks.empty()) blocks.pop_back();  // the names of the columns
    } else if (line.starts_with('|')) {
      blocks.push_back({block_kind::item, table_row_as_item(line)});
    } else {
      may_go_on = true;
      if (line.starts_with("- ")) {
        blocks.push_back({block_kind::item, std::string(line.substr(2))});
      } else if (goes_on) {
        blocks.back().text.append(" ").append(line);
      } else {
        blocks.push_back({block_kind::paragraph, std::string(line)});
      }
    }
  }
  return blocks;
}

struct quoted_step {
  step_number step = 0;
  std::string_view sentence;
};

// "27  1.000 s  The timer fires."
quoted_step quoted_in(std::string_view line) {
  const std::size_t time_end = line.find(" s  ");
  return {static_cast<step_number>(std::strtoul(std::string(line).c_str(), nullptr, 10)),
          time_end == std::string_view::npos ? line : line.substr(time_end + 4)};
}

bool is_story_of(const replay::recording& run, std::string_view story) {
  replay::cursor reader(run);
  const auto lines = replay::lines_of(story);
  return std::all_of(lines.begin(), lines.end(), [&](std::string_view line) {
    const quoted_step quoted = quoted_in(line);
    reader.seek(quoted.step);
    return reader.step() == quoted.step && reader.sentence().starts_with(quoted.sentence);
  });
}

void draw_code(page& sheet, const lesson_block& block) {
  canvas& ui = sheet.ui;
  const float height = canvas::line_height(face::code);
  ui.fill(sheet.row(4), ui.colours.well);
  for (const source_line& line : colour_source(block.text)) {
    const std::string_view text = line.text;
    colour ground = ui.colours.well;
    if (block.language == "diff" && (text.starts_with('+') || text.starts_with('-')))
      ground = ui.colours[text.starts_with('+') ? tone::running : tone::failure].wash;
    if (text.empty()) ui.fill(sheet.row(height / 2), ground);
    for (std::size_t begin = 0; begin < text.size();) {
      rect row = sheet.row(height);
      ui.fill(row, ground);
      row.cut_left(begin == 0 ? 6 : 30);
      const std::size_t end =
          begin + ui.wrap(text.substr(begin), face::code, row.w - 4, 2)[0].size();
      for (std::size_t stop = begin; begin < end; begin = stop) {
        while (stop < end && line.tokens[stop] == line.tokens[begin]) ++stop;
        const token kind = block.language == "cpp" ? line.tokens[begin] : token::plain;
        ui.text_left(row, text.substr(begin, stop - begin), face::code, colour_of(ui.colours, kind),
                     0);
      }
      if (text.substr(begin).starts_with(' ')) ++begin;
    }
  }
  ui.fill(sheet.row(4), ui.colours.well);
}

void draw_story(page& sheet, const lesson_block& block) {
  canvas& ui = sheet.ui;
  if (!block.is_of_this_run) {
    sheet.prose("These steps are of another run than this one.", ui.colours[tone::ready].ink,
                face::small);
  }
  for (const std::string_view line : replay::lines_of(block.text)) {
    const quoted_step quoted = quoted_in(line);
    const std::string sentence = replay::printable(quoted.sentence);
    const auto parts = ui.wrap(sentence, face::small, sheet.width() - 46, 8);
    rect row = sheet.row(times(parts.size(), canvas::line_height(face::small)) + 6);
    if (block.is_of_this_run && list_row(ui, row, sheet.shown.step() == quoted.step))
      sheet.shown.go_to(quoted.step);
    row = row.inset(2, 3);
    rect margin = row.cut_left(42).cut_top(18);
    chip_left(ui, margin, std::to_string(quoted.step),
              block.is_of_this_run ? tone::accent : tone::neutral);
    for (const std::string_view part : parts) {
      ui.text(row.cut_top(canvas::line_height(face::small)), part, face::small,
              block.is_of_this_run ? ui.colours.text : ui.colours.muted);
    }
  }
}

void draw_block(page& sheet, const lesson_block& block) {
  const theme& colours = sheet.ui.colours;
  sheet.links_steps = block.is_of_this_run;
  switch (block.is) {
    case block_kind::title: sheet.prose(block.text, colours.text, face::heading); break;
    case block_kind::heading:
      sheet.gap(8);
      sheet.prose(block.text, colours[tone::accent].ink, face::strong);
      break;
    case block_kind::paragraph: sheet.prose(block.text, colours.text); break;
    case block_kind::item: {
      const rect top = sheet.row(0);
      sheet.ui.disc({top.x + 5, top.y + 10}, 2, colours.muted);
      sheet.prose(block.text, colours.text, face::body, 15);
      break;
    }
    case block_kind::code: draw_code(sheet, block); break;
    case block_kind::story: draw_story(sheet, block); break;
  }
  sheet.gap(8);
}

}  // namespace

lesson_text::lesson_text(const replay::recording& run) : blocks_(blocks_of(run.lesson())) {
  bool is_of_this_run = true;
  for (block& each : blocks_) {
    if (each.is == block::kind::story) is_of_this_run = is_story_of(run, each.text);
    if (each.language == "diff") is_of_this_run = false;
    each.is_of_this_run = is_of_this_run;
  }
}

void lesson_text::draw(canvas& ui, session& shown, rect box) {
  page::scrolled(ui, shown, scroll_, box, [&](page& sheet) {
    for (const block& each : blocks_) draw_block(sheet, each);
  });
}

}  // namespace orrery::visualizer
