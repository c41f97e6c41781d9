// `orrery why`: works out which task and which step are meant.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "cli/commands.hpp"
#include "cli/live.hpp"
#include "cli/steps.hpp"
#include "cli/terminal.hpp"
#include "cli/text.hpp"
#include "cli/why_answers.hpp"
#include "replay/findings.hpp"
#include "replay/names.hpp"
#include "replay/outline.hpp"

namespace orrery::cli {
namespace {

using replay::step_number;
using replay::task_life;

// By "chef", "5", "#5" or "chef #5".
std::vector<const task_life*> tasks_called(const replay::recording& run, const std::string& word) {
  std::vector<const task_life*> found;
  for (const auto& [id, life] : run.history().tasks) {
    const std::string number = std::to_string(static_cast<std::uint64_t>(id));
    if (life.name == word || number == word || '#' + number == word || title_of(life) == word)
      found.push_back(&life);
  }
  if (!found.empty()) return found;

  constexpr std::size_t most_listed = 12;
  std::vector<std::string> names;
  for (const auto& [name, uses] : run.history().name_uses) {
    if (names.size() == most_listed) {
      names.emplace_back("more");
      break;
    }
    names.push_back(name);
  }
  throw std::runtime_error(fmt::format(
      "no task is called '{}'. {}", word,
      names.empty()
          ? "None was started."
          : fmt::format("There are {}. A child that is awaited goes by its parent's name.",
                        replay::list_of(names))));
}

// The last step of the task's longest wait, before any cancellation had begun to undo it.
step_number end_of_longest_wait(const replay::recording& run, const task_life& life) {
  step_number best = life.started;
  replay::run_time longest{};
  for (std::size_t index = 0; index + 1 < life.spans.size(); ++index) {
    const step_number begin = life.spans[index].begin;
    step_number end = life.spans[index + 1].begin;
    if (life.spans[index].state != replay::task_state::waiting) continue;
    const step_number stop = life.drain ? run.history().drains[*life.drain].asked.step : 0;
    // By the wake itself, whoever caused it has already let go or ended.
    const bool was_stopped = stop > begin && stop < end;
    const replay::run_time length = run.time_at(end) - run.time_at(begin);
    if (length < longest) continue;
    longest = length;
    best = was_stopped ? stop - 1
                       : std::max(begin, run.step_at(run.time_at(end) - replay::run_time(1)));
    if (length == replay::run_time{}) best = begin;
  }
  return best;
}

struct moment {
  step_number step = 0;
  std::string reason;  // for not taking the last step
};

// Where a run is over, nothing waits at its end, and the question must be about an earlier step.
moment most_telling_moment(const replay::recording& run, const task_life* asked) {
  const auto& lives = run.history().tasks;
  const auto is_alive = [](const auto& each) { return each.second.ended == replay::never; };
  if (asked != nullptr ? asked->ended == replay::never : std::ranges::any_of(lives, is_alive))
    return {run.last_step(), ""};
  for (const replay::finding& each : findings_of(run)) {
    const bool is_about_it =
        asked == nullptr || (asked->started < each.step && each.step < asked->ended);
    if (each.kind == replay::finding_kind::deadlock && is_about_it)
      return {each.step, "where the deadlock began"};
  }
  if (asked != nullptr) return {end_of_longest_wait(run, *asked), "in its longest wait"};
  const auto& drains = run.history().drains;
  const auto widest = std::ranges::max_element(drains, {}, [](const replay::drain& each) {
    return std::pair(each.tasks.size(), each.asked.step);
  });
  if (widest == drains.end() || widest->tasks.empty()) return {run.last_step(), ""};
  return {widest->asked.step - 1, "just before the tasks were told to stop"};
}

// Of several with one name, the one that has been waiting longest at that step.
const task_life* most_patient(const std::vector<const task_life*>& lives, step_number step) {
  return std::ranges::min(lives, {}, [step](const task_life* life) {
    const bool is_alive = life->started <= step && step < life->ended;
    const replay::task_span& span = life->span_at(step);
    return std::tuple(!is_alive, span.state != replay::task_state::waiting, span.begin);
  });
}

}  // namespace

int why(const why_options& options) {
  const std::string trace = options.pid != 0 ? "" : options.first;
  const std::string name = options.pid != 0 ? options.first : options.second;
  if (options.pid != 0 ? !options.second.empty() : trace.empty())
    throw std::runtime_error(
        "name either a trace or, with --pid, a process. See: orrery why --help");
  const auto run = open_trace_or_process(trace, options.pid);

  const auto namesakes = name.empty() ? std::vector<const task_life*>() : tasks_called(run, name);
  moment chosen{options.step.empty() ? run.last_step() : chosen_step(run, options.step, trace), ""};
  const task_life* asked = namesakes.empty() ? nullptr : most_patient(namesakes, chosen.step);
  if (options.step.empty()) chosen = most_telling_moment(run, asked);
  if (asked != nullptr) asked = most_patient(namesakes, chosen.step);
  replay::cursor at(run);
  at.seek(chosen.step);

  if (options.json) {
    asked != nullptr ? print_why_of_task_as_json(run, at.state(), asked->id)
                     : print_why_of_all_as_json(run, at.state());
    return 0;
  }
  if (options.pid == 0) {
    fmt::print("{}\n", paint(fmt::format("Step {} of {}, {}{}{}.", chosen.step, run.last_step(),
                                         replay::format_time(at.state().time),
                                         chosen.reason.empty() ? "" : ", ", chosen.reason),
                             ink::faint));
  }
  if (namesakes.size() > 1) {
    fmt::print("{}\n", paint(fmt::format("{} have that name. Give a number to ask about another.",
                                         replay::count_of(namesakes.size(), "task")),
                             ink::faint));
  }
  if (asked != nullptr) {
    print_why_of_task(run, at.state(), asked->id);
  } else {
    print_why_of_all(run, at.state(), options.all);
  }
  return 0;
}

}  // namespace orrery::cli
