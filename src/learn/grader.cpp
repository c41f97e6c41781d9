#include "learn/grader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "cli/compiler.hpp"
#include "cli/diagnostics.hpp"
#include "cli/program_source.hpp"
#include "cli/tracing.hpp"
#include "learn/files.hpp"
#include "learn/text.hpp"
#include "replay/appendix.hpp"
#include "replay/exploration.hpp"
#include "replay/names.hpp"

namespace orrery::learn {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t ends_well = 0;  // places among the claims
constexpr std::size_t has_no_findings = 1;
constexpr std::size_t first_check = 2;

constexpr std::size_t trace_megabytes = 4;
constexpr std::size_t file_megabytes = 32;
constexpr std::chrono::minutes compile_time_limit{2};
constexpr std::size_t compile_megabytes = 4096;
constexpr std::size_t compile_file_megabytes = 256;

constexpr const char* draft_trace = "draft.orr";
constexpr const char* kept_trace = "kept.orr";

// One run, and what is wrong with it.
struct examined_run {
  confined_result ended;
  replay::trial trial;
  bool has_trace = false;
  bool is_examined = false;                 // it got far enough for the checks to be made
  std::map<std::size_t, problem> problems;  // by claim
};

std::optional<std::string> bad_ending(const confined_result& ended, const exercise& asked) {
  if (ended.timed_out) {
    return fmt::format("It had not ended after {} of real time.",
                       replay::format_duration(asked.time_limit));
  }
  if (ended.exit.signal == SIGXFSZ) return fmt::format("It wrote over {} MB.", file_megabytes);
  if (ended.exit.succeeded()) return std::nullopt;
  return fmt::format("It {}.", cli::describe(cli::exit_of(ended.exit)));
}

bool has_blocked(const replay::trial& trial) {
  return std::ranges::count(trial.findings, replay::finding_kind::blocked_scheduler,
                            &replay::finding::kind) != 0;
}

void examine(examined_run& ran, const replay::recording& run, const exercise& asked) {
  const auto& exceptions = run.history().exceptions;
  if (ran.problems.contains(ends_well)) {
    const bool threw = !exceptions.empty() && ran.ended.exit.signal == SIGABRT;
    ran.problems[ends_well].step = threw ? exceptions.back().step : run.last_step();
  }
  if (run.info().ending == trace::ending::size_limit) {
    ran.problems.try_emplace(
        ends_well, problem{"It takes too many steps to be checked. Does a loop go on and on?",
                           run.last_step()});
    return;
  }
  if (ran.ended.timed_out) return;

  ran.is_examined = true;
  ran.trial.read_trace(run);
  std::erase_if(ran.trial.findings, [&](const replay::finding& found) {
    return std::ranges::count(asked.allowed_findings, found.kind) != 0;
  });
  if (!ran.trial.findings.empty()) {
    const replay::finding& found = ran.trial.findings.front();
    const auto& advice = advice_for(found.kind);
    ran.problems[has_no_findings] = {
        fmt::format("{}: {} See lesson {}.", advice.title, found.message, advice.lesson),
        found.step};
  }
  for (std::size_t index = 0; index < asked.checks.size(); ++index) {
    if (auto found = learn::apply(asked.checks[index], run, ran.ended.output))
      ran.problems[first_check + index] = std::move(*found);
  }
}

// A finding names the cause, and so does a step that the exercise's author chose. The other
// problems may show only its effects.
replay::step_number telling_step(const std::map<std::size_t, problem>& problems,
                                 const exercise& asked) {
  if (problems.contains(has_no_findings)) return problems.at(has_no_findings).step;
  for (const auto& [claim, found] : problems) {
    if (claim == ends_well || asked.checks[claim - first_check].look_at) return found.step;
  }
  return problems.empty() ? 0 : problems.begin()->second.step;
}

}  // namespace

class grader::schedule_runner final : public replay::explored_program {
 public:
  schedule_runner(grader& owner, std::vector<std::string> arguments)
      : owner_(owner), asked_(*owner.asked_), arguments_(std::move(arguments)) {}

  verdict search() {
    // Each run has its limit. One on the search would let a slow answer off with fewer schedules.
    const auto explored =
        replay::explore(*this, {.runs = asked_.schedules, .time_in_all = std::chrono::years(1)});
    verdict result;
    result.compiled = true;
    result.schedules = explored.runs;
    result.tried_all = explored.is_exhaustive;
    result.schedule = kept_schedule_;
    result.errors = kept_->ended.errors;
    result.has_trace = kept_->has_trace;
    result.step = telling_step(kept_->problems, asked_);
    for (std::string& claim : claims_of(asked_)) {
      const std::size_t index = result.claims.size();
      const auto kept = kept_->problems.find(index);
      const std::string& text = kept != kept_->problems.end() ? kept->second.text : seen_[index];
      result.claims.push_back({std::move(claim), text.empty() && is_all_examined_, text});
    }
    return result;
  }

  replay::trial run(const trace::schedule& order) override {
    if (has_seen_enough_) throw replay::search_interrupted();
    examined_run ran = run_once(order);
    // This finding alone goes by real time, and a mark should not turn on the machine's mood.
    if (has_blocked(ran.trial)) ran = run_once(order);

    const bool fails = !ran.problems.empty();
    const std::string schedule =
        ran.is_examined && ran.trial.is_whole
            ? to_string(trace::schedule{.departures = ran.trial.departures})
            : to_string(order);
    for (const auto& [claim, found] : ran.problems) {
      ran.trial.failure += fmt::format("{} ", claim);
      seen_.try_emplace(claim, fmt::format("Under schedule {}: {}", schedule, found.text));
    }
    is_all_examined_ = is_all_examined_ && ran.is_examined;
    has_seen_enough_ = !ran.is_examined || (fails && !kept_ && owner_.options_.stops_early);
    if (!kept_ || (fails && (kept_->problems.empty() ||
                             ran.trial.departures.size() < kept_->trial.departures.size()))) {
      fs::rename(owner_.work_ / draft_trace, owner_.work_ / kept_trace);
      owner_.kept_exit_ = ran.ended.exit;
      kept_schedule_ = schedule;
      kept_ = ran;
    }
    return ran.trial;
  }

 private:
  examined_run run_once(const trace::schedule& order) {
    const fs::path draft = owner_.work_ / draft_trace;
    const fs::path folder = owner_.work_ / "run";
    fs::remove(draft);
    host::write_private_file(draft, "");
    fs::remove_all(folder);
    fs::create_directory(folder);

    examined_run ran;
    ran.ended =
        run_confined({.arguments = arguments_,
                      .environment = {{"ORRERY_TRACE", fs::path("..") / draft_trace},
                                      {"ORRERY_TRACE_LIMIT", fmt::format("{}M", trace_megabytes)},
                                      {"ORRERY_SCHEDULE", to_string(order)},
                                      {"ORRERY_LIVE", "off"}},
                      .folder = folder,
                      .readable = {arguments_.front()},
                      .writable = {draft},
                      .time_limit = asked_.time_limit,
                      .megabytes = asked_.megabytes,
                      .file_megabytes = file_megabytes},
                     owner_.options_.walls);
    if (auto text = bad_ending(ran.ended, asked_)) ran.problems[ends_well].text = std::move(*text);

    std::optional<replay::recording> run;
    try {
      if (cli::is_trace(draft)) run = replay::recording::open(draft);
    } catch (const replay::trace_error&) {
      ran.problems.try_emplace(ends_well, problem{"It left a trace that can't be read."});
    }
    ran.has_trace = run && run->last_step() > 0;
    if (ran.has_trace) {
      examine(ran, *run, asked_);
    } else {
      ran.problems.try_emplace(ends_well, problem{"It runs no task. Does main call orrery::run?"});
    }
    return ran;
  }

  grader& owner_;
  const exercise& asked_;
  std::vector<std::string> arguments_;
  std::optional<examined_run> kept_;
  std::string kept_schedule_;
  std::map<std::size_t, std::string> seen_;  // the first problem with each claim, in any run
  bool is_all_examined_ = true;
  bool has_seen_enough_ = false;
};

std::size_t verdict::claims_held() const {
  return static_cast<std::size_t>(std::ranges::count_if(claims, &graded_claim::holds));
}

std::vector<std::string> claims_of(const exercise& asked) {
  std::vector<std::string> claims = {"The program ends well", "Its trace has no findings"};
  for (const check& each : asked.checks) claims.push_back(each.claim);
  return claims;
}

grader::grader(const exercise& asked, grading_options options)
    : asked_(&asked), options_(options) {}

// It compiles a copy, so what is graded is one version of the file, with the exercise's own
// headers.
verdict grader::grade(const std::string& source, const fs::path& path) {
  const fs::path folder = work_ / "source";
  fs::create_directory(folder);
  host::write_private_file(folder / starter_file, source);
  for (const auto& name : asked_->files) fs::copy_file(asked_->folder / name, folder / name);

  const auto run_compiler = [&](const std::vector<std::string>& command, const fs::path& header) {
    confined_job job{.arguments = command,
                     .environment = {{"LC_ALL", "C"}},
                     .folder = folder,
                     .writable = {folder},
                     .time_limit = compile_time_limit,
                     .megabytes = compile_megabytes,
                     .file_megabytes = compile_file_megabytes};
    if (!header.empty()) job.readable = {header};  // and not the traces that lie beside it
    const auto ended = run_confined(job, options_.walls);
    return cli::compiler_result{ended.exit.succeeded(),
                                ended.timed_out ? "The compiler ran out of time." : ended.errors};
  };
  const fs::path program = folder / "exercise";
  const auto built = cli::try_to_compile({.source = folder / starter_file,
                                          .program = program,
                                          .cache = cli::open_cache().value_or(work_.path()),
                                          .run_compiler = run_compiler});

  verdict result;
  if (built.succeeded) {
    result = grade_program({program});
  } else {
    for (auto& claim : claims_of(*asked_)) result.claims.push_back({std::move(claim), false, ""});
  }
  const std::string messages =
      replaced(replaced(built.messages, (folder / starter_file).string(), path.string()),
               (folder / "").string(), "");
  result.compiler_messages = without_colour(cli::plain_diagnostics(messages, built.succeeded));
  return result;
}

verdict grader::grade_program(const std::vector<std::string>& arguments) {
  return schedule_runner(*this, arguments).search();
}

void grader::save_trace(const fs::path& file) const {
  if (fs::exists(file) && !cli::is_trace(file)) {
    throw std::runtime_error(file.string() + " is not a trace, so it will not be overwritten");
  }
  cli::set_notes_aside(file);
  // A program can name any file as its source, so only those that it was given are looked at.
  std::map<std::string, std::string> sources;
  for (const std::string& path : replay::recording::open(work_ / kept_trace).source_paths()) {
    const std::string name = fs::path(path).filename();
    if (name == starter_file || std::ranges::count(asked_->files, name) != 0)
      sources[path] = host::read_file(work_ / "source" / name);
  }
  replay::append_to_trace(work_ / kept_trace, sources, cli::exit_of(kept_exit_));
  replace_file(file, host::read_file(work_ / kept_trace));
}

}  // namespace orrery::learn
