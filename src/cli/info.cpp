// `orrery info`: what a trace holds, so that you know before you open it or hand it on.
#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/terminal.hpp"
#include "replay/names.hpp"
#include "replay/recording.hpp"

namespace orrery::cli {
namespace {

const char* clock_of(const replay::recording& run) {
  return run.info().simulated ? "simulated" : "real";
}

bool holds_answers(const replay::recording& run) {
  return run.lecture().is_unreadable || for_students(run.lecture()).notes != run.lecture().notes;
}

json as_json(const replay::recording& run) {
  const auto& about = run.info();
  auto sources = json::array();
  for (const auto& [path, text] : run.sources()) sources.push_back(path);
  return {{"format", about.format},
          {"events", run.last_step()},
          {"tasks", run.history().tasks.size()},
          {"drains", run.history().drains.size()},
          {"duration_ns", run.time_at(run.last_step()).count()},
          {"clock", clock_of(run)},
          {"seed", about.seed ? json(*about.seed) : json()},
          {"complete", run.complete()},
          {"gaps", run.history().gaps.size()},
          {"caveat", text_or_null(run.caveat())},
          {"exit", about.exit ? json{{"status", about.exit->status}, {"signal", about.exit->signal}}
                              : json()},
          {"notes", run.lecture().notes.size()},
          {"teachers_copy", holds_answers(run)},
          {"lesson", !run.lesson().empty()},
          {"sources", sources}};
}

template <class Value>
void print_row(std::string_view heading, const Value& value) {
  fmt::print("{}{}\n", paint(fmt::format("{:<10}", heading), ink::faint), value);
}

void print_plainly(const replay::recording& run) {
  const auto& about = run.info();
  print_row("format", about.format);
  print_row("events", run.last_step());
  print_row("tasks", run.history().tasks.size());
  print_row("drains", run.history().drains.size());
  print_row("duration", replay::format_time(run.time_at(run.last_step())));
  print_row("clock", clock_of(run));
  if (about.seed) print_row("seed", *about.seed);
  print_row("complete", run.complete() ? "yes" : "no. " + run.caveat());
  print_row("gaps", run.history().gaps.size());
  if (about.exit) print_row("program", describe(*about.exit));
  if (const replay::lecture& notes = run.lecture(); !notes.trouble.empty()) {
    print_row("notes", notes.trouble);
  } else if (!notes.notes.empty()) {
    print_row("notes", fmt::format("on {}, {} speaker notes or answers",
                                   replay::count_of(notes.notes.size(), "step"),
                                   holds_answers(run) ? "with" : "with no"));
  }
  if (!run.lesson().empty()) print_row("lesson", "the text of its README.md");
  if (run.sources().empty()) print_row("source", "none");
  for (const auto& [path, text] : run.sources()) print_row("source", replay::printable(path));
}

}  // namespace

int info(const info_options& options) {
  const auto run = replay::recording::open(options.trace);
  if (options.json) {
    print_json(as_json(run));
  } else {
    print_plainly(run);
  }
  return 0;
}

}  // namespace orrery::cli
