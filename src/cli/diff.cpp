// `orrery diff`: the story of two runs, from where they part.
#include "replay/diff.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/steps.hpp"
#include "cli/terminal.hpp"
#include "replay/names.hpp"
#include "replay/outline.hpp"

namespace orrery::cli {
namespace {

std::string fate_in_words(const replay::task_life* life) {
  if (life == nullptr) return "is never started";
  if (life->ended == replay::never) return "has not ended";
  if (life->spans.back().state == replay::task_state::failed)
    return fmt::format("fails with \"{}\"", replay::first_line_of(life->exception));
  return fmt::format("is {}", to_string(life->spans.back().state));
}

void print_first_other_line(const replay::recording& first, const replay::recording& second) {
  const auto& ours = first.history().output;
  const auto& theirs = second.history().output;
  const auto [our_line, their_line] =
      std::ranges::mismatch(ours, theirs, {}, &replay::text_entry::text, &replay::text_entry::text);
  if (our_line == ours.end() && their_line == theirs.end()) return;
  const auto quoted = [](auto line, const auto& all) {
    return line == all.end() ? "nothing more"
                             : fmt::format("\"{}\"", replay::printable(line->text));
  };
  fmt::print("  Line {} of the output is {} in A, and {} in B.\n", our_line - ours.begin() + 1,
             quoted(our_line, ours), quoted(their_line, theirs));
}

void print_consequences(const replay::recording& first, const replay::recording& second,
                        const replay::difference& found) {
  constexpr std::size_t most_tasks = 8;
  const auto text_of = &replay::text_entry::text;
  if (found.tasks.empty() &&
      std::ranges::equal(first.history().output, second.history().output, {}, text_of, text_of)) {
    fmt::print("\nNo task ends differently, and no line given to orrery::print differs.\n");
    return;
  }
  fmt::print("\n{}\n", paint("What comes of it:", ink::bold));
  print_first_other_line(first, second);
  for (std::size_t index = 0; index < std::min(found.tasks.size(), most_tasks); ++index) {
    const auto [ours, theirs] = found.tasks[index].lives;
    const replay::task_life& either = ours != nullptr ? *ours : *theirs;
    fmt::print("  {}{} {} in A, and {} in B.\n", title_of(either),
               replay::at_place(ours != nullptr ? first : second, either.started_at),
               fate_in_words(ours), fate_in_words(theirs));
  }
  if (found.tasks.size() > most_tasks)
    fmt::print("  And {}.\n", replay::count_of(found.tasks.size() - most_tasks, "more task"));
}

}  // namespace

int diff(const diff_options& options) {
  const std::array runs{replay::recording::open(options.traces[0]),
                        replay::recording::open(options.traces[1])};
  const replay::difference found = difference_between(runs[0], runs[1]);
  if (!found.compares_lines)
    fmt::print("The source has changed in between, so functions are compared and not lines.\n");
  const auto& exits = std::array{runs[0].info().exit, runs[1].info().exit};
  const bool ends_otherwise = exits[0] && exits[1] && describe(*exits[0]) != describe(*exits[1]);
  if (ends_otherwise) fmt::print("A {}, and B {}.\n", describe(*exits[0]), describe(*exits[1]));
  if (!found.parting) {
    fmt::print("The two runs take the same steps, timing aside.\n");
    for (const auto& run : runs) print_caveat(run);
    return ends_otherwise ? 1 : 0;
  }

  constexpr std::size_t steps_of_context = 3;
  replay::step_number first = (*found.parting)[0];
  std::size_t shared = 0;
  for (; shared < steps_of_context && runs[0].previous_notable(first) != 0; ++shared)
    first = runs[0].previous_notable(first);
  fmt::print("{}\n", paint(shared == 0 ? "The runs differ from the start."
                                       : "The last steps before the runs part, as A has them:",
                           ink::bold));
  print_steps(runs[0], {.first = first, .most = shared});

  for (std::size_t side = 0; side < runs.size(); ++side) {
    const replay::step_number step = (*found.parting)[side];
    fmt::print("\n{}\n", paint(fmt::format("{}, {}, {}", side == 0 ? 'A' : 'B',
                                           replay::printable(options.traces[side]),
                                           step == replay::never ? "ends there." : "goes on:"),
                               ink::bold));
    print_steps(runs[side], {.first = step, .most = options.steps});
    print_caveat(runs[side]);
  }
  print_consequences(runs[0], runs[1], found);
  return 1;
}

}  // namespace orrery::cli
