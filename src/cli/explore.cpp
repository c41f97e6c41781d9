// `orrery explore`: what a program does under many schedules, and how to repeat each outcome.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "cli/commands.hpp"
#include "cli/compiler.hpp"
#include "cli/explored_command.hpp"
#include "cli/json.hpp"
#include "cli/program_source.hpp"
#include "cli/terminal.hpp"
#include "cli/text.hpp"
#include "replay/names.hpp"

namespace orrery::cli {
namespace {

std::string command_to_repeat(const explore_options& options, const std::string& schedule) {
  std::string command = "ORRERY_SCHEDULE=" + schedule;
  if (!options.target.empty()) {
    command = fmt::format("orrery run {} --schedule {}{}", for_the_shell(options.target), schedule,
                          options.arguments.empty() ? "" : " --");
  }
  for (const std::string& word : options.arguments) command += ' ' + for_the_shell(word);
  return command;
}

void print_labelled(std::string_view label, std::string_view text) {
  fmt::print("  {}{}\n", paint(fmt::format("{:<9}", label), ink::faint), replay::printable(text));
}

void print_some_lines(std::string_view label, const std::vector<std::string_view>& lines,
                      std::size_t first) {
  constexpr std::size_t most_lines = 5;
  if (first > 0)
    print_labelled(std::exchange(label, ""),
                   fmt::format("({} as usual)", replay::count_of(first, "line")));
  const std::size_t end = lines.size() > first + most_lines + 1 ? first + most_lines : lines.size();
  for (std::size_t index = first; index < end; ++index)
    print_labelled(std::exchange(label, ""), lines[index]);
  if (end < lines.size())
    print_labelled("", fmt::format("({})", replay::count_of(lines.size() - end, "more line")));
}

// Long output is shown from where it leaves the usual.
void print_output(const replay::trial& ran, const replay::trial& usual) {
  constexpr std::ptrdiff_t most_shared_lines = 2;
  const auto lines = lines_of(ran.output);
  const auto usual_lines = lines_of(usual.output);
  const auto shared = std::ranges::mismatch(lines, usual_lines).in1 - lines.begin();
  const bool skips = &ran != &usual && shared > most_shared_lines;
  print_some_lines("output", lines, skips ? static_cast<std::size_t>(shared) : 0);
}

void print_outcomes(const explore_options& options, const replay::exploration& result,
                    const std::vector<std::filesystem::path>& traces) {
  const std::size_t shown_outcomes =
      std::min<std::size_t>(traces.size(), options.all ? SIZE_MAX : 6);
  for (std::size_t index = 0; index < shown_outcomes; ++index) {
    const replay::explored_outcome& outcome = result.outcomes[index];
    const replay::trial& example = outcome.example;
    const char* fate = index == 0 ? "ends well" : "ends well, with other output";
    if (index != 0 && result.outcomes.front().example.fails()) fate = "ends well";
    fmt::print("{}: {}\n",
               paint(fmt::format("Outcome {} {}", index + 1, example.fails() ? "fails" : fate),
                     example.fails() ? ink::red : ink::bold),
               extent_of(outcome));
    print_output(example, result.outcomes.front().example);
    if (!example.failure.empty()) print_labelled("program", example.failure);
    if (example.findings.empty()) print_some_lines("errors", lines_of(example.errors), 0);
    for (const replay::finding& found : example.findings)
      print_labelled("finding", fmt::format("{}: {}", advice_for(found.kind).kind, found.message));
    print_labelled("trace", shown(traces[index]));
    print_labelled("repeat", command_to_repeat(options, outcome.schedule));
    fmt::print("\n");
  }
  if (shown_outcomes < traces.size()) {
    fmt::print("And {}, each with its trace in that folder: --all shows them.\n",
               replay::count_of(traces.size() - shown_outcomes, "more outcome"));
  }
  const std::string summary = summary_of(result);
  for (const std::string_view line : lines_of(summary)) print_wrapped(line);
}

json json_of_exploration(const explore_options& options, const replay::exploration& result,
                         const std::vector<std::filesystem::path>& traces) {
  auto outcomes = json::array();
  for (const replay::explored_outcome& outcome : result.outcomes) {
    const replay::trial& example = outcome.example;
    auto findings = json::array();
    for (const replay::finding& found : example.findings)
      findings.push_back({{"kind", advice_for(found.kind).kind},
                          {"step", found.step},
                          {"message", found.message}});
    outcomes.push_back({{"runs", outcome.runs},
                        {"fails", example.fails()},
                        {"output", example.output},
                        {"failure", text_or_null(example.failure)},
                        {"findings", findings},
                        {"schedule", outcome.schedule},
                        {"departures", example.departures.size()},
                        {"trace", traces[outcomes.size()].string()},
                        {"command", command_to_repeat(options, outcome.schedule)}});
  }
  return {{"runs", result.runs},
          {"exhaustive", result.is_exhaustive},
          {"repeatable", result.is_repeatable},
          {"outcomes", outcomes}};
}

replay::search_options search_options_of(const explore_options& options) {
  replay::search_options search = options.search;
  search.time_in_all = from_seconds(options.time_in_all);
  if (options.strategy == "exhaustive") search.strategy = replay::search_strategy::exhaustive;
  if (options.strategy == "random") search.strategy = replay::search_strategy::random;
  if (options.strategy == "pct") search.strategy = replay::search_strategy::pct;
  return search;
}

}  // namespace

int explore(const explore_options& given) {
  explore_options options = given;
  // A built program may be named without the dashes too.
  std::error_code missing;
  const auto file = std::filesystem::status(options.target, missing);
  if (is_regular_file(file) && !options.target.ends_with(".cpp") &&
      (file.permissions() & std::filesystem::perms::owner_exec) != std::filesystem::perms::none) {
    options.arguments.insert(options.arguments.begin(),
                             std::filesystem::path(".") / std::exchange(options.target, ""));
    if (given.target.find('/') != std::string::npos) options.arguments.front() = given.target;
  }
  if (options.target.empty() && options.arguments.empty()) {
    throw std::runtime_error(
        "name a lesson or a .cpp file, or else a built program: orrery explore -- PROGRAM");
  }
  const host::temporary_folder scratch;
  const auto cache = open_cache();
  std::vector<std::string> arguments = options.arguments;
  const auto source = options.target.empty() ? program_source{} : find_source(options.target);
  if (!options.target.empty()) arguments.insert(arguments.begin(), scratch / source.name);
  const auto name = std::filesystem::path(arguments.front()).filename().string();
  if (!options.target.empty())
    compile({source.file, arguments.front(), cache.value_or(scratch.path())});

  explored_command program(arguments,
                           options.output.empty() ? cache.value_or(".") / (name + "-outcomes")
                                                  : std::filesystem::path(options.output),
                           from_seconds(options.timeout), options.search.runs);
  const replay::exploration result = replay::explore(program, search_options_of(options));
  const auto traces = program.publish(result, !options.no_source);
  if (options.json) {
    print_json(json_of_exploration(options, result, traces));
  } else {
    print_outcomes(options, result, traces);
  }
  return std::ranges::any_of(result.outcomes, [](const auto& each) { return each.example.fails(); })
             ? 1
             : 0;
}

}  // namespace orrery::cli
