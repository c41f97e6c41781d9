#include "learn/feedback.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/terminal.hpp"
#include "learn/text.hpp"

namespace orrery::learn {
namespace {

// The runtime's own messages are a few lines long, and a student's loop may write millions.
std::string start_of(std::string_view errors) {
  constexpr std::size_t most_bytes = 1500;
  return std::string(errors.substr(0, most_bytes)) + (errors.size() > most_bytes ? "..." : "");
}

std::string conclusion(const verdict& graded) {
  if (graded.passed()) {
    if (graded.schedules == 1) return "Passed.";
    return fmt::format("Passed, under {}{}.", graded.tried_all ? "all " : "",
                       replay::count_of(graded.schedules, "schedule"));
  }
  if (graded.schedule == "usual") return "Not passed.";
  return fmt::format(
      "Not passed. It works when ready tasks run in the usual order, but not under schedule {}.",
      graded.schedule);
}

}  // namespace

std::string feedback_of(const verdict& graded, bool for_terminal) {
  const auto paint = [for_terminal](std::string_view text, cli::ink colour) {
    return for_terminal ? cli::paint(text, colour) : std::string(text);
  };
  std::string text = indented(graded.compiler_messages, "  ");
  if (!text.empty()) text += '\n';
  if (!graded.compiled) return text + paint("It does not compile.", cli::ink::red) + '\n';

  for (const graded_claim& each : graded.claims) {
    const std::string mark = each.holds             ? paint("yes", cli::ink::green)
                             : each.problem.empty() ? paint("?  ", cli::ink::faint)
                                                    : paint("NO ", cli::ink::red);
    text += fmt::format("  {}  {}\n", mark, replay::printable(each.claim));
    text += indented(each.problem, "         ");
  }
  if (!graded.passed() && !graded.errors.empty())
    text += "\nThe program said:\n" + indented(start_of(graded.errors), "  ");
  return text + '\n' +
         paint(conclusion(graded), graded.passed() ? cli::ink::green : cli::ink::red) + '\n';
}

std::string main_problem(const verdict& graded) {
  if (!graded.compiled) return replay::first_line_of(graded.compiler_messages);
  const auto failed = std::ranges::find_if(
      graded.claims, [](const graded_claim& each) { return !each.problem.empty(); });
  if (failed == graded.claims.end()) return "";
  return replay::printable(fmt::format("{}? {}", failed->claim, failed->problem));
}

std::string command_to_view(const std::string& trace, replay::step_number step) {
  const std::string word = cli::for_the_shell(trace.starts_with('-') ? "./" + trace : trace);
  return fmt::format("orrery view {} --step {}", replay::printable(word), step);
}

}  // namespace orrery::learn
