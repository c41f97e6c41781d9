#include "panels/syntax.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "replay/names.hpp"

namespace orrery::visualizer {
namespace {

bool is_word(char each) {
  return std::isalnum(static_cast<unsigned char>(each)) != 0 || each == '_' || each == '#';
}

token token_of_word(std::string_view word) {
  static const std::set<std::string_view> keywords{
      "auto",      "bool",      "break",    "case",     "catch",    "char",     "class",   "const",
      "constexpr", "continue",  "default",  "delete",   "do",       "double",   "else",    "enum",
      "explicit",  "false",     "float",    "for",      "if",       "inline",   "int",     "long",
      "mutable",   "namespace", "new",      "noexcept", "nullptr",  "override", "private", "public",
      "return",    "static",    "struct",   "switch",   "template", "this",     "throw",   "true",
      "try",       "typename",  "unsigned", "using",    "virtual",  "void",     "while"};
  if (word == "co_await" || word == "co_return" || word == "co_yield") return token::suspension;
  return word.front() == '#' || keywords.contains(word) ? token::keyword : token::plain;
}

std::string without_tabs(std::string_view line) {
  constexpr std::size_t tab_width = 4;
  std::string spaced;
  for (const char each : line) {
    if (each == '\t') {
      spaced.append(tab_width - spaced.size() % tab_width, ' ');
    } else {
      spaced += each;
    }
  }
  return spaced;
}

struct lexeme {
  token kind;
  std::size_t length;
};

// A block comment is the one thing that goes on from line to line.
lexeme next_lexeme(std::string_view rest, bool& in_comment) {
  if (in_comment || rest.starts_with("/*")) {
    const std::size_t close = rest.find("*/", in_comment ? 0 : 2);
    in_comment = close == std::string_view::npos;
    return {token::comment, in_comment ? rest.size() : close + 2};
  }
  if (rest.starts_with("//")) return {token::comment, rest.size()};
  const char first = rest.front();
  std::size_t end = 1;
  if (first == '"' || first == '\'') {
    while (end < rest.size() && rest[end] != first) end += rest[end] == '\\' ? 2U : 1U;
    return {token::literal, std::min(end + 1, rest.size())};
  }
  if (!is_word(first)) return {token::plain, 1};
  const bool is_number = std::isdigit(static_cast<unsigned char>(first)) != 0;
  while (end < rest.size() &&
         (is_word(rest[end]) || (is_number && (rest[end] == '.' || rest[end] == '\'')))) {
    ++end;
  }
  return {is_number ? token::literal : token_of_word(rest.substr(0, end)), end};
}

}  // namespace

std::vector<source_line> colour_source(std::string_view source) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (source.starts_with(byte_order_mark)) source.remove_prefix(byte_order_mark.size());
  std::vector<source_line> lines;
  bool in_comment = false;
  while (!source.empty()) {
    std::string_view raw = source.substr(0, source.find('\n'));
    source.remove_prefix(std::min(raw.size() + 1, source.size()));
    if (raw.ends_with('\r')) raw.remove_suffix(1);
    source_line& line = lines.emplace_back();
    line.text = replay::printable(without_tabs(raw));
    for (std::string_view rest = line.text; !rest.empty();) {
      const lexeme next = next_lexeme(rest, in_comment);
      line.tokens.insert(line.tokens.end(), next.length, next.kind);
      rest.remove_prefix(next.length);
    }
  }
  return lines;
}

}  // namespace orrery::visualizer
