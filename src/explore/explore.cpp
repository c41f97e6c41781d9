#include "orrery/explore.hpp"

#include <fmt/format.h>

#include <memory>

#include "host/trace_shelf.hpp"
#include "orrery/core/ending.hpp"
#include "orrery/core/errors.hpp"
#include "orrery/core/task_picker.hpp"
#include "orrery/trace/recorder.hpp"
#include "replay/exploration.hpp"
#include "replay/names.hpp"

namespace orrery {
namespace {

using detail::task_picker;

std::string failure_of(const std::function<void()>& program) {
  try {
    program();
  } catch (...) {
    detail::ending thrown;
    thrown.fail(std::current_exception());
    return fmt::format("threw \"{}\"", replay::first_line_of(thrown.message()));
  }
  return "";
}

class explored_function final : public replay::explored_program {
 public:
  explored_function(const std::function<void()>& program, const explore_options& options)
      : program_(program), timeout_(options.timeout), shelf_(options.trace_folder) {}

  replay::trial run(const trace::schedule& order) override {
    const auto now = std::chrono::steady_clock::now();
    const auto picker = std::make_shared<task_picker>(
        order, now + std::min(timeout_, task_picker::real_time::max() - now));
    replay::trial ran;
    {
      const trace::recorder recording(shelf_.new_draft(),
                                      {.size_limit = host::trace_shelf::size_limit});
      if (!trace::is_on()) throw usage_error("explore() can't record its runs.");
      task_picker::impose(picker);
      ran.failure = failure_of(program_);
      task_picker::impose(nullptr);
    }
    const auto recorded = replay::recording::open(shelf_.draft());
    ran.read_trace(recorded);
    for (const auto& line : recorded.history().output) ran.output += line.text + '\n';
    if (picker->ran_out_of_time()) ran.time_out(timeout_);
    return ran;
  }

  void keep_last_run(std::size_t outcome) override { shelf_.keep_draft(outcome); }

  void publish(const replay::exploration& result) { shelf_.publish(replay::numbers_of(result)); }

 private:
  const std::function<void()>& program_;
  std::chrono::nanoseconds timeout_;
  host::trace_shelf shelf_;
};

exploration in_public_terms(const replay::exploration& result) {
  constexpr std::size_t most_reported = 5;
  exploration told{.outcomes = {},
                   .runs = result.runs,
                   .is_exhaustive = result.is_exhaustive,
                   .is_repeatable = result.is_repeatable,
                   .report = summary_of(result) + '\n'};
  std::size_t reported = 0;
  for (const replay::explored_outcome& each : result.outcomes) {
    const replay::trial& example = each.example;
    auto& outcome = told.outcomes.emplace_back(exploration::outcome{
        each.runs, example.output, example.failure, {}, each.schedule, example.departures.size()});
    for (const replay::finding& found : example.findings)
      outcome.findings.push_back(fmt::format("{}: {}", advice_for(found.kind).kind, found.message));
    told.passed = told.passed && !outcome.failed();
    if (!outcome.failed() || ++reported > most_reported) continue;

    told.report += fmt::format("Outcome {} fails: {}.\n", told.outcomes.size(), extent_of(each));
    if (!outcome.failure.empty()) told.report += fmt::format("  It {}.\n", outcome.failure);
    for (const std::string& found : outcome.findings) told.report += fmt::format("  {}\n", found);
    told.report += fmt::format("  To repeat it, set ORRERY_SCHEDULE={}\n", outcome.schedule);
  }
  return told;
}

exploration run_once(const std::function<void()>& program) {
  exploration told;
  exploration::outcome& only = told.outcomes.emplace_back();
  only.runs = told.runs = 1;
  only.schedule = host::environment_variable("ORRERY_SCHEDULE");
  // A picker of its own, since earlier tests in this process have used up the environment's
  // choices.
  task_picker::impose(std::make_shared<task_picker>(
      trace::parse_schedule(only.schedule).value_or(trace::schedule())));
  only.failure = failure_of(program);
  task_picker::impose(nullptr);
  told.passed = !only.failed();
  told.report = fmt::format("Ran only ORRERY_SCHEDULE={}, and looked for no findings. It {}.\n",
                            only.schedule, told.passed ? "threw nothing" : only.failure);
  return told;
}

}  // namespace

exploration explore(const std::function<void()>& program, const explore_options& options) {
  if (!task_picker::is_imposed() && task_picker::in_force()) return run_once(program);
  if (trace::is_on() || detail::this_thread.scheduler != nullptr) {
    throw usage_error(
        "explore() records each run itself, so it can't be called while the program is being "
        "recorded, or inside a task.\n"
        "  To record one run, set ORRERY_SCHEDULE as well as ORRERY_TRACE.");
  }
  explored_function subject(program, options);
  const replay::exploration result = replay::explore(
      subject, {.runs = options.runs, .seed = options.seed, .time_in_all = options.time_in_all});
  subject.publish(result);
  return in_public_terms(result);
}

}  // namespace orrery
