// The answers of `orrery why`, for a person.
#include <fmt/format.h>

#include <algorithm>

#include "cli/steps.hpp"
#include "cli/terminal.hpp"
#include "cli/why_answers.hpp"
#include "replay/names.hpp"
#include "replay/outline.hpp"
#include "replay/why.hpp"

namespace orrery::cli {
namespace {

using replay::chain_link;

std::string joined_by(std::string_view separator, std::initializer_list<std::string> parts) {
  std::string text;
  for (const std::string& part : parts) {
    if (!part.empty()) text += (text.empty() ? "" : std::string(separator)) + part;
  }
  return text;
}

// The lines of the tree, to the left of one link.
std::string branches_before(const std::vector<chain_link>& links, std::size_t index) {
  constexpr std::size_t deepest_drawn = 10;
  const auto goes_on = [&](std::size_t depth) {
    const auto next =
        std::find_if(links.begin() + static_cast<std::ptrdiff_t>(index) + 1, links.end(),
                     [depth](const chain_link& link) { return link.depth <= depth; });
    return next != links.end() && next->depth == depth;
  };
  const std::size_t own = links[index].depth;
  std::string drawn;
  for (std::size_t depth = 1; depth < std::min(own, deepest_drawn); ++depth)
    drawn += goes_on(depth) ? "│  " : "   ";
  if (own > 0) drawn += goes_on(own) ? "├─ " : "└─ ";
  return drawn;
}

// How the trace ends has no bearing on an earlier step.
void print_what_is_missing(const replay::recording& run, const replay::state& now) {
  const replay::trace_info& info = run.info();
  if (!info.begins_late || info.ending != trace::ending::ran_on || now.in_doubt()) {
    if (now.step == run.last_step() || now.in_doubt()) print_caveat(run);
    return;
  }
  for (const auto& stuck : info.stuck) fmt::print("{}\n", paint(describe(stuck), ink::yellow));
  fmt::print("{}\n", paint("A wait that began before the process was watched has no known age.",
                           ink::faint));
}

void print_chain(const replay::recording& run, const replay::wait_chain& chain) {
  for (std::size_t index = 0; index < chain.links.size(); ++index) {
    const chain_link& link = chain.links[index];
    const std::string aside =
        joined_by(", ", {replay::place_of(run, link.site), to_string(link.age)});
    const std::string adverb = adverb_for(link.sure);
    fmt::print(
        "{}{}\n", paint(branches_before(chain.links, index), ink::faint),
        joined_by(" ",
                  {adverb.empty() ? "" : adverb + ':',
                   link.task != replay::task_id::none ? paint(link.title, ink::bold) : link.title,
                   link.doing, aside.empty() ? "" : paint('(' + aside + ')', ink::faint)}));
  }
  fmt::print("\n");
  print_wrapped(chain.verdict);
}

void print_cycles(const replay::recording& run, const replay::state& now,
                  const std::vector<replay::wait_cycle>& cycles, bool every_one) {
  const std::size_t most_cycles = every_one ? SIZE_MAX : 2;
  const std::size_t most_waits = every_one ? SIZE_MAX : 5;
  for (std::size_t index = 0; index < std::min(cycles.size(), most_cycles); ++index) {
    const replay::wait_cycle& cycle = cycles[index];
    const bool is_sure = cycle.is == replay::certainty::certain;
    fmt::print(
        "\n{}\n",
        paint(fmt::format("{} of {}:",
                          is_sure ? "A deadlock, in a cycle"
                                  : fmt::format("A deadlock, {}, in a cycle", adverb_for(cycle.is)),
                          replay::count_of(cycle.waits.size(), "task")),
              ink::red));
    for (std::size_t wait = 0; wait < std::min(cycle.waits.size(), most_waits); ++wait)
      fmt::print("  {}\n", sentence_for(run, now, *cycle.waits[wait]));
    if (cycle.waits.size() > most_waits) fmt::print("  and so on\n");
  }
  if (cycles.size() > most_cycles)
    fmt::print("And {}.\n", replay::count_of(cycles.size() - most_cycles, "more cycle"));
}

void print_group(const replay::recording& run, const replay::state& now,
                 const replay::wait_group& group, int count_width, bool whole_stack) {
  const std::string margin(static_cast<std::size_t>(count_width) + 2, ' ');
  std::string age = to_string(group.longest);
  if (!age.empty() && group.shortest.length != group.longest.length) {
    age = fmt::format("for {} to {}{}", replay::format_duration(group.shortest.length),
                      group.longest.is_exact ? "" : "over ",
                      replay::format_duration(group.longest.length));
  }
  fmt::print("{:>{}}  {}{} for {}{}\n", replay::with_commas(group.count), count_width,
             paint(replay::title_of(run, now, group.oldest->id), ink::bold),
             group.count == 1 ? " waits" : " and others wait",
             replay::waiting_for(run, now, *group.oldest), age.empty() ? "" : ", " + age);

  constexpr std::size_t most_frames = 3;
  std::string stack;
  for (std::size_t index = 0; index < group.stack.size(); ++index) {
    if (index == most_frames && !whole_stack) {
      stack += " < ...";
      break;
    }
    stack += fmt::format("{}{}{}", index == 0 ? "in " : " < ", group.stack[index].function,
                         replay::at_place(run, group.stack[index].site));
  }
  fmt::print("{}{}\n", margin, paint(stack, ink::faint));
  if (!group.remark.empty()) fmt::print("{}{}\n", margin, paint("^ " + group.remark, ink::yellow));
}

}  // namespace

void print_why_of_task(const replay::recording& run, const replay::state& now,
                       replay::task_id task) {
  const replay::task_life& life = run.history().tasks.at(task);
  if (const replay::task* alive = now.find(task)) {
    print_chain(run, chain_of(run, now, *alive));
  } else if (life.started > now.step) {
    fmt::print("{} does not start until step {}.\n", title_of(life), life.started);
  } else {
    fmt::print("{} ended at step {}: {}.\n", title_of(life), life.ended,
               to_string(life.spans.back().state));
  }

  const auto causes = causes_of(run, task, now.step, most_causes_told);
  if (!causes.empty())
    fmt::print("\n{}\n", paint("What led to this, the latest first:", ink::bold));
  for (const replay::cause_link& cause : causes) {
    fmt::print("{}  {}\n",
               paint(fmt::format("  step {:>{}}", cause.step, fmt::formatted_size("{}", now.step)),
                     ink::faint),
               cause.text);
  }
  print_what_is_missing(run, now);
}

void print_why_of_all(const replay::recording& run, const replay::state& now, bool every_group) {
  const replay::wait_summary summary = summary_of(run, now);
  if (now.tasks.empty()) {
    if (run.info().stuck.empty()) fmt::print("No task exists at this step.\n");
  } else {
    fmt::print("{}: {} waiting, {} ready, {} running.\n",
               replay::count_of(summary.waiting + summary.ready + summary.running.size(), "task"),
               replay::with_commas(summary.waiting), replay::with_commas(summary.ready),
               summary.running.size());
  }
  for (const replay::task* each : summary.running) {
    const replay::wait_age age = age_of(run, now, each->since);
    const bool is_stuck = age.length >= std::chrono::seconds(1);
    const std::string sentence =
        fmt::format("{} {}, and was last seen at {}.", replay::title_of(run, now, each->id),
                    is_stuck ? "has held its scheduler " + to_string(age) : "is running",
                    replay::place_of(run, each->site));
    fmt::print("{}\n", is_stuck ? paint(sentence, ink::yellow) : sentence);
  }
  print_what_is_missing(run, now);
  print_cycles(run, now, summary.cycles, every_group);

  // The largest group is what the others are told apart from, so it is always there.
  const std::size_t most_groups = every_group ? SIZE_MAX : (summary.cycles.empty() ? 6 : 3);
  const auto largest = std::ranges::max_element(summary.groups, {}, &replay::wait_group::count);
  std::size_t left_out = 0;
  if (!summary.groups.empty()) fmt::print("\n");
  for (std::size_t index = 0; index < summary.groups.size(); ++index) {
    const replay::wait_group& group = summary.groups[index];
    if (index < most_groups || &group == &*largest) {
      print_group(run, now, group, static_cast<int>(replay::with_commas(largest->count).size()),
                  every_group);
    } else {
      left_out += group.count;
    }
  }
  if (left_out > 0)
    fmt::print("{} elsewhere: --all lists them.\n", replay::count_of(left_out, "more wait"));
  if (summary.joining > 0) {
    fmt::print("{}\n",
               paint(fmt::format("{} only for tasks below {}.",
                                 summary.joining == 1
                                     ? "1 more task waits"
                                     : replay::with_commas(summary.joining) + " more tasks wait",
                                 summary.joining == 1 ? "it" : "them"),
                     ink::faint));
  }
}

}  // namespace orrery::cli
