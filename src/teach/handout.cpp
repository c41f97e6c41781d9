#include "teach/handout.hpp"

#include <fmt/format.h>

#include "replay/names.hpp"

namespace orrery::teach {
namespace {

// A note's `code` and **bold** are Markdown already. Nothing in it becomes HTML, a link or a
// heading.
std::string as_markdown(std::string_view line, bool keeps_marks = true) {
  const std::string text = replay::printable(replay::without_outer_spaces(line));
  const std::string_view special = keeps_marks ? "\\<>[]&#_~|`" : "\\<>[]&#_~|`*";
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t close = keeps_marks && text[at] == '`' ? text.find('`', at + 1) : at;
    // Longer runs of backticks pair up by other rules, so they are left as text.
    if (close != std::string::npos && close > at + 1 && text[close + 1] != '`') {
      escaped.append(text, at, close + 1 - at);
      at = close;
      continue;
    }
    if (special.find(text[at]) != std::string_view::npos) escaped += '\\';
    escaped += text[at];
  }
  return escaped;
}

std::string paragraphs(std::string_view label, std::string_view text) {
  std::string out;
  for (const std::string_view line : replay::lines_of(text)) {
    if (!replay::without_outer_spaces(line).empty())
      out += fmt::format("{}{}\n\n", out.empty() ? label : "", as_markdown(line));
  }
  return out;
}

std::string question_text(const replay::question& asked) {
  std::string out = paragraphs("**Question.** ", asked.prompt);
  for (std::size_t index = 0; index < asked.choices.size(); ++index)
    out += fmt::format("{}. {}\n", index + 1, as_markdown(asked.choices[index]));
  if (!asked.choices.empty()) out += '\n';
  if (asked.answer) {
    out += fmt::format("**Answer: {}.** {}\n\n", *asked.answer + 1,
                       as_markdown(asked.choices[*asked.answer]));
  }
  return out + paragraphs("**Why.** ", asked.why);
}

}  // namespace

std::string picture_name(replay::step_number step) {
  return fmt::format("step-{}.png", step);
}

std::string handout_of(const replay::recording& run, const replay::lecture& notes) {
  std::string page =
      fmt::format("# {}\n\n", notes.title.empty() ? "Lecture notes" : as_markdown(notes.title));
  replay::cursor reader(run);
  for (const auto& [step, each] : notes.notes) {
    reader.seek(step);
    page += paragraphs("## ", replay::printable(each.chapter));
    page +=
        fmt::format("### Step {}, at {}{}{}\n\n", step, replay::format_time(reader.state().time),
                    each.bookmark.empty() ? "" : ": ", as_markdown(each.bookmark));
    page += fmt::format("> {}\n\n![Step {}]({})\n\n", as_markdown(reader.sentence(), false), step,
                        picture_name(step));
    page += paragraphs("", each.text) + question_text(each.asks) +
            paragraphs("**For the speaker.** ", each.speaker);
  }
  page.pop_back();
  return page;
}

}  // namespace orrery::teach
