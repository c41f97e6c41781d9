// `orrery check`: the mistakes that a run shows, each with its cure.
#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/live.hpp"
#include "cli/steps.hpp"
#include "cli/terminal.hpp"
#include "cli/text.hpp"
#include "replay/findings.hpp"
#include "replay/names.hpp"

namespace orrery::cli {
namespace {

json json_of_findings(const replay::recording& run, const std::vector<replay::finding>& findings) {
  auto all = json::array();
  for (const replay::finding& each : findings) {
    const replay::finding_advice& advice = advice_for(each.kind);
    all.push_back({{"kind", advice.kind},
                   {"step", each.step},
                   {"message", each.message},
                   {"lesson", advice.lesson},
                   {"cure", advice.cure},
                   {"site", text_or_null(replay::place_of(run, each.site))},
                   {"task", each.task != replay::task_id::none ? json(each.task) : json()},
                   {"count", each.count}});
  }
  return {{"findings", all}, {"caveat", text_or_null(run.caveat())}};
}

void print_finding(const replay::recording& run, const replay::finding& found) {
  const replay::finding_advice& advice = advice_for(found.kind);
  fmt::print(
      "{}  {}\n", paint(advice.kind, ink::red),
      paint(fmt::format(
                "step {}, {}{}", found.step, replay::format_time(run.time_at(found.step)),
                found.count > 1 ? ", the first of " + replay::count_of(found.count, "time") : ""),
            ink::faint));
  print_wrapped(found.message, "  ");
  print_wrapped(fmt::format("{} See lesson {}.", advice.cure, advice.lesson), "  ");
  fmt::print("\n");
}

}  // namespace

int check(const check_options& options) {
  const auto run = open_trace_or_process(options.trace, options.pid);
  const auto findings = findings_of(run, {.slow_drain = from_seconds(options.slow_drain)});
  if (options.json) {
    print_json(json_of_findings(run, findings));
  } else {
    for (const replay::finding& each : findings) print_finding(run, each);
    const std::string count =
        findings.empty() ? "No findings" : replay::count_of(findings.size(), "finding");
    if (options.pid != 0) {
      print_wrapped(
          fmt::format("{} in the process as it stands. Most mistakes show only in a recording: "
                      "orrery attach -o TRACE {}",
                      count, options.pid));
    } else {
      fmt::print("{} in {}.\n", count, replay::count_of(run.last_step(), "step"));
      print_caveat(run);
    }
  }
  return findings.empty() ? 0 : 1;
}

}  // namespace orrery::cli
