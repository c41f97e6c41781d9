#include "orrery/trace/source_names.hpp"

#include <fmt/format.h>

#include <cstdlib>

namespace orrery::trace {
namespace {

// Where the bracket that closes at the end of `text` opens.
std::size_t opening_of(std::string_view text, char open, char close) {
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    if (text[at] == close) ++depth;
    if (text[at] == open && --depth == 0) return at;
  }
  return 0;
}

}  // namespace

std::string_view short_function_name(std::string_view signature) {
  // Read from the back: the front holds a return type and namespaces, which can be anything.
  std::string_view text = signature;
  if (text.ends_with(']')) text = text.substr(0, opening_of(text, '[', ']'));  // [T = int]
  const std::size_t parameters_end = text.rfind(')');
  if (parameters_end == std::string_view::npos) return text;
  if (text.find('>', parameters_end) != std::string_view::npos) return "";  // GCC: <lambda(int)>
  text = text.substr(0, opening_of(text.substr(0, parameters_end + 1), '(', ')'));

  constexpr std::string_view call_operator = "::operator()";
  if (text.ends_with(call_operator)) {
    text.remove_suffix(call_operator.size());
    if (text.ends_with(')')) return "";  // Clang: (anonymous class)::operator()
  }
  if (text.ends_with('>')) text = text.substr(0, opening_of(text, '<', '>'));
  return text.substr(text.find_last_of(" :*&") + 1);
}

std::string without_home_folder(std::string_view path) {
  const auto below = [path](std::size_t home_length) {
    return fmt::format("~{}", path.substr(home_length));
  };
  if (const char* variable = ::secure_getenv("HOME")) {
    std::string_view home = variable;
    while (home.ends_with('/')) home.remove_suffix(1);
    if (!home.empty() && path.starts_with(home) && path.substr(home.size()).starts_with('/')) {
      return below(home.size());
    }
  }
  // The program may have been built by someone other than who runs it.
  constexpr std::string_view homes = "/home/";
  const std::size_t user_end = path.find('/', homes.size());
  return path.starts_with(homes) && user_end != std::string_view::npos ? below(user_end)
                                                                       : std::string(path);
}

std::string place_of(std::source_location site) {
  const std::string_view path = site.file_name();
  return fmt::format("{}:{}", path.substr(path.rfind('/') + 1), site.line());
}

}  // namespace orrery::trace
