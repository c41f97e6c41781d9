#include "replay/lecture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "orrery/trace/file_format.hpp"
#include "replay/lookup.hpp"

namespace orrery::replay {

const note* lecture::at(step_number step) const {
  return lookup(notes, step);
}

std::string_view lecture::chapter_at(step_number step) const {
  const auto found = std::find_if(std::make_reverse_iterator(notes.upper_bound(step)), notes.rend(),
                                  [](const auto& each) { return !each.second.chapter.empty(); });
  return found == notes.rend() ? std::string_view() : found->second.chapter;
}

std::string fault_of(const note& checked) {
  const question& asked = checked.asks;
  std::size_t label = std::max(checked.chapter.size(), checked.bookmark.size());
  for (const std::string& choice : asked.choices) label = std::max(label, choice.size());
  if (label > longest_label)
    return fmt::format("a chapter, a bookmark or a choice takes at most {} bytes", longest_label);
  if (std::max({checked.text.size(), checked.speaker.size(), asked.prompt.size(), asked.why.size(),
                checked.panel.size()}) > trace::max_text_size) {
    return fmt::format("a text takes at most {} bytes", trace::max_text_size);
  }
  if (asked.prompt.empty() && asked != question{}) return "choices and a why need a question";
  if (asked.choices.size() == 1 || asked.choices.size() > most_choices)
    return fmt::format("a question has from 2 to {} choices, or none", most_choices);
  if (asked.answer && *asked.answer >= asked.choices.size()) return "the answer is not a choice";
  return {};
}

lecture for_students(lecture full) {
  for (auto at = full.notes.begin(); at != full.notes.end();) {
    note& each = at->second;
    each.speaker.clear();
    each.asks.answer.reset();
    each.asks.why.clear();
    at = each == note{} ? full.notes.erase(at) : std::next(at);
  }
  return full;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    text.remove_prefix(lines.emplace_back(text.substr(0, text.find_first_of("\r\n"))).size());
    if (text.starts_with('\r')) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
  }
  return lines;
}

std::string_view without_outer_spaces(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\n") + 1);
}

std::string add_choice(question& asked, std::string_view line) {
  line = without_outer_spaces(line);
  // "-1" is a choice, and has no mark.
  const bool is_marked = line.size() == 1 || line.find_first_of(" \t") == 1;
  const bool is_right = is_marked && line.starts_with('*');
  if (line.starts_with('*') && !is_marked)
    return "put a space after the * of the right choice, or - and a space before a * that is text";
  if (is_right || (is_marked && line.starts_with('-'))) line = without_outer_spaces(line.substr(1));
  if (line.empty()) return "a choice is empty";
  if (is_right && asked.answer) return "only one choice can be marked * as the right one";
  if (is_right) asked.answer = asked.choices.size();
  asked.choices.emplace_back(line);
  return {};
}

std::string typed_choices(const question& asked) {
  std::string lines;
  for (std::size_t index = 0; index < asked.choices.size(); ++index) {
    lines += fmt::format("{}{} {}", index == 0 ? "" : "\n", asked.answer == index ? '*' : '-',
                         asked.choices[index]);
  }
  return lines;
}

}  // namespace orrery::replay
