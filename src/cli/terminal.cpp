#include "cli/terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/text.hpp"
#include "host/files.hpp"
#include "replay/names.hpp"

namespace orrery::cli {
namespace {

bool takes_colour(int descriptor) {
  return isatty(descriptor) != 0 && host::environment_variable("NO_COLOR").empty() &&
         host::environment_variable("TERM") != "dumb";
}

}  // namespace

std::string paint(std::string_view text, ink colour, std::FILE* stream) {
  static const bool on_output = takes_colour(STDOUT_FILENO);
  static const bool on_errors = takes_colour(STDERR_FILENO);
  if (!(stream == stdout ? on_output : on_errors)) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text);
}

void remark(std::string_view message) {
  std::string text = "orrery: ";
  for (const auto line : lines_of(message)) text += replay::printable(line) + '\n';
  std::fflush(stdout);  // keeps the order where both streams go to one place
  std::fputs(text.c_str(), stderr);
}

void print_wrapped(std::string_view text, std::string_view margin) {
  // In a file or a pipe a sentence stays on one line, where grep finds it.
  winsize window{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
  const std::size_t room =
      window.ws_col > margin.size() + 20 ? window.ws_col - margin.size() - 1 : text.size();
  while (text.size() > room) {
    const std::size_t space = text.rfind(' ', room);
    if (space == std::string_view::npos) break;
    fmt::print("{}{}\n", margin, text.substr(0, space));
    text.remove_prefix(space + 1);
  }
  fmt::print("{}{}\n", margin, text);
}

std::string shown(const std::filesystem::path& path) {
  std::error_code no_current_folder;
  const auto here = std::filesystem::current_path(no_current_folder);
  return host::is_inside(path, here) ? path.lexically_relative(here) : path;
}

std::string for_the_shell(std::string_view word) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@%";
  if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos)
    return std::string(word);
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + '\'';
}

}  // namespace orrery::cli
