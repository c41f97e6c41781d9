#include "teach/script.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <stdexcept>
#include <utility>

#include "host/files.hpp"
#include "replay/names.hpp"

namespace orrery::teach {
namespace {

using replay::step_number;
using replay::without_outer_spaces;

constexpr std::uintmax_t largest_script = std::uintmax_t{8} << 20U;
constexpr std::array<std::string_view, 12> field_names{
    "title",    "program", "seed",     "at",  "before", "chapter",
    "bookmark", "show",    "question", "why", "note",   "speaker"};

[[noreturn]] void refuse_line(const std::string& file, std::size_t line, std::string_view why) {
  throw std::runtime_error(fmt::format("{}:{}: {}.", file, line, why));
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& each : lower) each = static_cast<char>(std::tolower(static_cast<unsigned char>(each)));
  return lower;
}

std::string replaced(std::string text, std::string_view old, std::string_view by) {
  std::string result;
  std::size_t from = 0;
  for (std::size_t at = 0; (at = text.find(old, from)) != std::string::npos; from = at + old.size())
    result.append(text, from, at - from).append(by);
  return result.append(text, from);
}

// Word processors curl quotes and bind spaces, and people copy sentences from a wrapped screen.
std::string comparable(std::string_view text) {
  std::string plain = lower_case(text);
  for (const auto& [fancy, simple] : {std::pair("“", "\""),
                                      {"”", "\""},
                                      {"„", "\""},
                                      {"‘", "'"},
                                      {"’", "'"},
                                      {"\u00a0", " "},
                                      {"\t", " "},
                                      {"…", "..."}}) {
    plain = replaced(std::move(plain), fancy, simple);
  }
  const auto spaces = std::ranges::unique(plain, [](char a, char b) { return a == ' ' && b == a; });
  plain.erase(spaces.begin(), spaces.end());
  return plain;
}

// The word before the colon, in lower case, if the line begins with such a thing.
std::string field_name_in(std::string_view line) {
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos || line.substr(colon).starts_with("::")) return {};
  std::string word = lower_case(without_outer_spaces(line.substr(0, colon)));
  return word.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos ? word : "";
}

bool is_field(std::string_view name) {
  return std::ranges::count(field_names, name) != 0;
}

bool is_list_item(std::string_view line) {
  return (line.starts_with('-') || line.starts_with('*')) && line.find_first_of(" \t") == 1;
}

class script_reader {
 public:
  explicit script_reader(const std::string& name) { read_.name = name; }

  void take(std::string_view whole) {
    ++line_;
    if (!utf8::is_valid(whole.begin(), whole.end()) || whole.find('\0') != std::string_view::npos)
      refuse("this is not UTF-8 text. Save the file as UTF-8");
    const std::string_view line = without_outer_spaces(whole);
    if (whole.starts_with('#')) return;
    const std::string name = field_name_in(line);
    const std::size_t indent = whole.find_first_not_of(" \t");
    const bool is_deeper = indent > field_indent_;
    // No guess is made here: a wrong one would show the class what was meant for the speaker.
    if (line.empty()) {
      after_blank_ = true;
    } else if (is_field(name)) {
      if (is_deeper && has_paragraphs())
        refuse(fmt::format(
            "is this the field {}, or more text? Indent it less, or begin it with \\", name));
      field_indent_ = indent;
      begin_field(name, without_outer_spaces(line.substr(line.find(':') + 1)));
    } else if (!is_deeper && !is_list_item(line)) {
      refuse(
          fmt::format("there is no field \"{}\". Indent a line that goes on with a text, and put "
                      "a space after the mark of a choice. The fields are {}",
                      line.substr(0, line.find(':')), fmt::join(field_names, ", ")));
    } else if (field_ == "question" && is_list_item(line)) {
      text_ = nullptr;
      if (const auto fault = add_choice(latest().asks, line); !fault.empty()) refuse(fault);
    } else {
      go_on(line);
    }
  }

  script finish() {
    for (script_entry& each : read_.entries) {
      line_ = each.line;
      each.note.panel = lower_case(each.note.panel);
      if (each.anchor.empty())
        refuse("say which step: a number, start, end, or words of its story");
      if (each.note == replay::note{}) refuse("nothing is put on this step");
      if (const auto fault = fault_of(each.note); !fault.empty()) refuse(fault);
      if (!each.note.panel.empty() && std::ranges::count(replay::note_panels, each.note.panel) == 0)
        refuse(fmt::format("show: takes one of {}", fmt::join(replay::note_panels, ", ")));
    }
    if (read_.entries.empty()) refuse("there are no notes. Each begins with a line such as at: 12");
    return std::move(read_);
  }

 private:
  [[noreturn]] void refuse(std::string_view why) const {
    refuse_line(read_.name, std::max<std::size_t>(line_, 1), why);
  }

  [[nodiscard]] bool has_paragraphs() const {
    return field_ == "note" || field_ == "speaker" || field_ == "question" || field_ == "why";
  }

  replay::note& latest() { return read_.entries.back().note; }

  std::string& place_of(const std::string& name) {
    if (name == "title") return read_.title;
    if (name == "program") return read_.program;
    if (name == "seed") return read_.seed;
    if (name == "at" || name == "before") {
      read_.entries.push_back({line_, {}, name == "before", {}});
      return read_.entries.back().anchor;
    }
    if (read_.entries.empty()) refuse(name + ": needs a step. Put a line such as at: 12 above it");
    if (name == "chapter") return latest().chapter;
    if (name == "bookmark") return latest().bookmark;
    if (name == "show") return latest().panel;
    if (name == "note") return latest().text;
    if (name == "speaker") return latest().speaker;
    return name == "why" ? latest().asks.why : latest().asks.prompt;
  }

  void begin_field(const std::string& name, std::string_view value) {
    text_ = &place_of(name);
    if (!text_->empty()) refuse(name + ": is given twice. Is an at: line missing above it?");
    field_ = name;
    after_blank_ = false;
    *text_ = unescaped(value);
  }

  void go_on(std::string_view line) {
    if (field_.empty()) refuse("this line belongs to no field. Begin a comment with #");
    std::string& text = text_ != nullptr ? *text_ : latest().asks.choices.back();
    const bool breaks = std::exchange(after_blank_, false) || is_list_item(line);
    if (breaks && (text_ == nullptr || !has_paragraphs()))
      refuse("this line belongs to no field. Put note: before it");
    if (!text.empty()) text += breaks ? '\n' : ' ';
    text += unescaped(line);
  }

  static std::string_view unescaped(std::string_view text) {
    return text.substr(text.starts_with('\\') ? 1 : 0);
  }

  script read_;
  std::size_t line_ = 0;
  std::string field_;
  std::size_t field_indent_ = 0;
  std::string* text_ = nullptr;  // of that field; null among a question's choices
  bool after_blank_ = false;
};

// "..." among the words stands for anything.
bool says(std::string_view sentence, std::string_view words) {
  while (true) {
    const std::size_t dots = words.find("...");
    const std::string_view part = without_outer_spaces(words.substr(0, dots));
    const std::size_t found = sentence.find(part);
    if (found == std::string_view::npos) return false;
    if (dots == std::string_view::npos) return true;
    sentence.remove_prefix(found + part.size());
    words.remove_prefix(dots + 3);
  }
}

// Words are looked for from the step after `previous`.
step_number step_of(const script& typed, const script_entry& entry, replay::cursor& reader,
                    const replay::recording& run, step_number previous) {
  const std::string words = comparable(entry.anchor);
  if (words == "start") return 0;
  if (words == "end") return run.last_step();
  const std::string_view digits =
      std::string_view(words).substr(words.starts_with("step ") ? 5 : 0);
  if (digits.find_first_not_of("0123456789") == std::string_view::npos) {
    step_number step = replay::never;
    std::from_chars(digits.data(), digits.data() + digits.size(), step);
    if (step <= run.last_step()) return step;
    refuse_line(typed.name, entry.line,
                fmt::format("step {} is past the end: the last is {}", digits, run.last_step()));
  }
  // The small print often says much the same just before, and is not what people copy from.
  for (const bool is_notable : {true, false}) {
    for (step_number step = previous + 1; step <= run.last_step(); ++step) {
      if (run.is_notable(step) != is_notable) continue;
      reader.seek(step);
      if (says(comparable(reader.sentence()), words)) return step;
    }
  }
  refuse_line(typed.name, entry.line,
              fmt::format("no step after step {} says \"{}\". Notes go in the order of the story, "
                          "which `orrery story` prints",
                          previous, entry.anchor));
}

void write_field(std::string& out, std::string_view name, std::string_view text) {
  bool is_first = true;
  for (const std::string_view each : replay::lines_of(text)) {
    const std::string_view line = without_outer_spaces(each);
    if (line.empty()) continue;
    const bool misleads = line.starts_with('\\') || (!is_first && is_field(field_name_in(line))) ||
                          (name == "question" && is_list_item(line));
    out += std::exchange(is_first, false) ? fmt::format("{}: ", name) : "\n  ";
    out += fmt::format("{}{}\n", misleads ? "\\" : "", replay::printable(line));
  }
}

}  // namespace

script read_script(const std::string& path) {
  std::error_code unreadable;
  const std::uintmax_t size = std::filesystem::file_size(path, unreadable);
  if (unreadable) throw std::system_error(unreadable, "can't read " + path);
  if (size > largest_script) throw std::runtime_error(path + " is too large: notes end at 8 MiB.");
  return parse_script(host::read_file(path), path);
}

script parse_script(std::string_view text, const std::string& name) {
  script_reader reader(name);
  for (const std::string_view line : replay::lines_of(text)) reader.take(line);
  return reader.finish();
}

replay::lecture place_notes(const script& typed, const replay::recording& run) {
  replay::lecture placed;
  placed.title = typed.title;
  replay::cursor reader(run);
  step_number previous = 0;
  for (const script_entry& entry : typed.entries) {
    const step_number found = step_of(typed, entry, reader, run, previous);
    previous = entry.is_before ? run.previous_notable(found) : found;
    if (!placed.notes.emplace(previous, entry.note).second) {
      refuse_line(typed.name, entry.line,
                  fmt::format("step {} has a note already. Make the two into one", previous));
    }
  }
  return placed;
}

std::string script_of(const replay::recording& run) {
  std::string out;
  write_field(out, "title", run.lecture().title);
  replay::cursor reader(run);
  for (const auto& [step, each] : run.lecture().notes) {
    reader.seek(step);
    out += fmt::format("\n# {}\nat: {}\n", reader.sentence(), step);
    write_field(out, "chapter", each.chapter);
    write_field(out, "bookmark", each.bookmark);
    write_field(out, "show", each.panel);
    write_field(out, "note", each.text);
    write_field(out, "speaker", each.speaker);
    write_field(out, "question", each.asks.prompt);
    const std::string choices = typed_choices(each.asks);
    for (const auto line : replay::lines_of(choices)) out += replay::printable(line) + '\n';
    write_field(out, "why", each.asks.why);
  }
  return out;
}

}  // namespace orrery::teach
