#include "cli/diagnostics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "cli/sources.hpp"
#include "cli/terminal.hpp"
#include "cli/text.hpp"
#include "replay/names.hpp"

namespace orrery::cli {
namespace {

constexpr std::size_t max_problems = 3;  // later errors mostly follow from the first
constexpr std::size_t max_notes = 3;
constexpr std::size_t max_message_size = 300;
constexpr std::size_t max_unparsed_lines = 10;

enum class severity : std::uint8_t { error, warning, note, context };

// "file:line:column: error: text", with the lines of source that are quoted under it.
struct message {
  std::string_view file;
  std::string_view position;  // ":12:5"
  severity level = severity::context;
  std::string_view text;
  std::vector<std::string_view> quote;
};

struct problem {
  message main;
  std::vector<message> related;  // notes, and the chain of templates that led here
};

std::optional<message> parse_message(std::string_view line) {
  static constexpr std::array<std::pair<std::string_view, severity>, 5> markers = {{
      {": fatal error: ", severity::error},
      {": error: ", severity::error},
      {": warning: ", severity::warning},
      {": note: ", severity::note},
      {":   ", severity::context},  // GCC's "required from here"
  }};
  for (auto colon = line.find(": "); colon != std::string_view::npos;
       colon = line.find(": ", colon + 1)) {
    const auto place = line.substr(0, colon);
    const auto position = place.find(':', place.find_last_not_of(":0123456789"));
    if (position == std::string_view::npos) continue;
    for (const auto& [marker, level] : markers) {
      if (!line.substr(colon).starts_with(marker)) continue;
      return message{place.substr(0, position),
                     place.substr(position),
                     level,
                     line.substr(colon + marker.size()),
                     {}};
    }
  }
  return std::nullopt;
}

// "   12 |   co_await nap();" or "      |   ^~~~~~~~".
bool is_quote(std::string_view line) {
  const auto bar = line.find_first_not_of(" +0123456789");
  return bar != std::string_view::npos && line[bar] == '|';
}

// Clang lists the chain of templates after an error, and GCC before it.
std::vector<problem> parse_problems(std::string_view output) {
  std::vector<problem> problems;
  std::vector<message> context;
  message* latest = nullptr;
  for (const auto line : lines_of(output)) {
    if (is_quote(line)) {
      if (latest != nullptr) latest->quote.push_back(line);
      continue;
    }
    latest = nullptr;
    auto found = parse_message(line);
    if (!found) continue;
    if (found->level == severity::context) {
      latest = &context.emplace_back(*found);
    } else if (found->level != severity::note) {
      latest = &problems.emplace_back(problem{*found, std::exchange(context, {})}).main;
    } else if (!problems.empty()) {
      context.clear();
      latest = &problems.back().related.emplace_back(*found);
    }
  }
  return problems;
}

bool is_users(const message& said) {
  return !said.file.starts_with('<') && !is_library_file(said.file);
}

// False of notes that only retrace the compiler's way to the error.
bool explains(const message& note) {
  static constexpr std::array retracing = {"in instantiation",     "in call to",   "while ",
                                           "in defaulted",         "in implicit",  "expanded from",
                                           "expression evaluates", "non-constexpr"};
  if (note.level != severity::note) return false;
  if (note.text.ends_with("declared here") && !is_users(note)) return false;
  return std::ranges::none_of(retracing, [&](auto start) { return note.text.starts_with(start); });
}

std::string shortened(std::string_view text) {
  if (text.size() <= max_message_size) return replay::printable(text);
  return replay::printable(text.substr(0, text.rfind(' ', max_message_size))) + " ...";
}

// The author of a static_assert wrote its message for this moment, so that alone is shown, whole.
std::optional<std::string_view> assertion_message(std::string_view text) {
  if (!text.starts_with("static assertion failed")) return std::nullopt;
  const std::string_view opening = contains(text, "due to requirement '") ? "': " : "failed: ";
  const auto start = text.find(opening);
  if (start == std::string_view::npos) return std::nullopt;
  return text.substr(start + opening.size());
}

// fmt refuses a format string by making a call that is not constant, with the reason as argument.
std::optional<std::string> format_string_message(const problem& found) {
  auto clues = found.main.quote;  // GCC quotes the call, and Clang tells of it in a note
  for (const auto& note : found.related) clues.push_back(note.text);
  for (const auto clue : clues) {
    const auto quote = clue.find('"');
    if (quote == std::string_view::npos || !contains(clue.substr(0, quote), "on_error(")) continue;
    const auto reason = clue.substr(quote + 1, clue.rfind('"') - quote - 1);
    return fmt::format("the format string does not fit its arguments: {}", reason);
  }
  return std::nullopt;
}

// The compiler's words for the usual slips with coroutines don't say what to do about them.
std::optional<std::string_view> cure_for(const problem& found) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 6> cures = {{
      {"from 'task<", "a task is not its value: co_await it"},
      {"has_formatter<", "fmt can't print one of these arguments. If it is a task, co_await it"},
      {"no member named 'promise_type'",
       "a function that uses co_await must return an orrery::task<>"},
      {"to function return type 'task<", "a task function gives its value with co_return"},
      {"non-void function does not return",
       "if it returns a task, it needs a co_await or a co_return to be a coroutine"},
      {"non-void coroutine does not return", "end it with co_return and its value"},
  }};
  std::string text(found.main.text);
  constexpr std::string_view optional = "orrery::";
  for (std::size_t at = 0; (at = text.find(optional)) != std::string::npos;)
    text.erase(at, optional.size());
  for (const auto& [symptom, cure] : cures) {
    if (contains(text, symptom)) return cure;
  }
  return std::nullopt;
}

std::string render(const message& place, std::string_view label, std::string_view text) {
  const auto where = replay::printable(shown(place.file)) + std::string(place.position);
  auto lines = fmt::format("{}: {}: {}\n", paint(where, ink::bold, stderr), label, text);
  for (const auto line : place.quote) lines += shortened(line) + '\n';
  return lines;
}

// The user's own line, where there is one.
const message& place_of(const problem& found) {
  const auto users = std::ranges::find_if(found.related, is_users);
  return is_users(found.main) || users == found.related.end() ? found.main : *users;
}

std::pair<std::string_view, std::uint64_t> line_of(const problem& found) {
  const auto& place = place_of(found);
  const auto digits = place.position.substr(1, place.position.find(':', 1) - 1);
  return {place.file, whole_number(digits).value_or(0)};
}

// One problem a line, from the top of the file. What else goes wrong on that line, or inside a
// template that has already failed, is only wreckage.
std::vector<problem> worth_showing(const std::vector<problem>& problems, severity level) {
  std::vector<problem> kept;
  std::set<std::pair<std::string_view, std::uint64_t>> lines;
  for (const auto& found : problems) {
    if (found.main.level != level || (!kept.empty() && !is_users(place_of(found)))) continue;
    if (lines.insert(line_of(found)).second) {
      kept.push_back(found);
    } else if (contains(found.main.text, "co_return")) {
      // A `return` in a coroutine is first reported as a value of the wrong type.
      *std::ranges::find(kept, line_of(found), line_of) = found;
    }
  }
  // Templates are compiled last, so the compiler reports their errors out of turn.
  if (!lines.empty() && lines.begin()->first == lines.rbegin()->first) {
    std::ranges::sort(kept, {}, line_of);
  }
  return kept;
}

std::string render(const problem& found) {
  const auto& place = place_of(found);
  const auto label = found.main.level == severity::error ? paint("error", ink::red, stderr)
                                                         : paint("warning", ink::yellow, stderr);
  if (const auto text = assertion_message(found.main.text)) {
    return render(place, label, replay::printable(*text));
  }
  if (const auto text = format_string_message(found)) return render(place, label, *text);

  auto lines = render(place, label, shortened(found.main.text));
  if (const auto cure = cure_for(found)) return lines + fmt::format("  note: {}\n", *cure);
  std::vector<std::string_view> told;
  for (const auto& note : found.related) {
    if (&note == &place || !explains(note) || std::ranges::count(told, note.text) != 0) continue;
    const auto text = shortened(note.text);
    lines += is_users(note) ? render(note, "note", text) : fmt::format("  note: {}\n", text);
    told.push_back(note.text);
    if (told.size() == max_notes) break;
  }
  return lines;
}

// The linker names each use of a missing function, by its offset in an object file.
std::vector<std::string> render_undefined(std::string_view output) {
  constexpr std::string_view opening = "undefined reference to `";
  std::vector<std::string> errors;
  for (auto line : lines_of(output)) {
    if (!contains(line, opening)) continue;
    line.remove_prefix(line.find(opening) + opening.size());
    const auto name = shortened(line.substr(0, line.rfind('\'')));
    const auto error = fmt::format(
        "{}: {}\n", paint("error", ink::red, stderr),
        name == "main" ? "the file has no main function" : name + " is used but never defined");
    if (std::ranges::count(errors, error) == 0) errors.push_back(error);
  }
  return errors;
}

std::string render_unparsed(std::string_view output) {
  auto lines = lines_of(output);
  lines.resize(std::min(lines.size(), max_unparsed_lines));
  std::string text;
  for (const auto line : lines) text += shortened(line) + '\n';
  return text;
}

}  // namespace

std::string plain_diagnostics(std::string_view compiler_output, bool succeeded) {
  auto entries = render_undefined(compiler_output);
  const auto level = succeeded ? severity::warning : severity::error;
  for (const auto& found : worth_showing(parse_problems(compiler_output), level)) {
    entries.push_back(render(found));
  }
  if (entries.empty()) return render_unparsed(compiler_output);

  std::string text;
  for (std::size_t i = 0; i < std::min(entries.size(), max_problems); ++i) text += entries[i];
  if (entries.size() > max_problems) {
    text += fmt::format("and {} more\n", entries.size() - max_problems);
  }
  return text;
}

}  // namespace orrery::cli
