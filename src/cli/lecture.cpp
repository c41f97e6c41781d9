#include "cli/lecture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "cli/commands.hpp"
#include "cli/compiler.hpp"
#include "cli/program_source.hpp"
#include "cli/sources.hpp"
#include "cli/steps.hpp"
#include "cli/terminal.hpp"
#include "cli/text.hpp"
#include "host/installation.hpp"
#include "replay/appendix.hpp"
#include "replay/names.hpp"
#include "teach/cut.hpp"
#include "teach/script.hpp"
#include "teach/store.hpp"

namespace orrery::cli {
namespace {

namespace fs = std::filesystem;

fs::path find_notes(const std::string& name) {
  const fs::path folder = host::tutorials_folder() / "lectures";
  std::set<fs::path> ready;
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(folder, none)) {
    if (entry.path().extension() == ".txt") ready.insert(entry.path());
  }
  if (ready.contains(folder / (name + ".txt"))) return folder / (name + ".txt");
  if (fs::is_regular_file(name, none)) return name;
  std::string choices;
  for (const fs::path& each : ready)
    choices += fmt::format("\n  {:<9} {}", each.stem().string(), teach::read_script(each).title);
  throw std::runtime_error(
      fmt::format("{} Name a file of notes, or a ready lecture:{}",
                  name.empty() ? "which one?" : "there is no lecture " + name + ".", choices));
}

// A file beside the notes, or else a lesson.
program_source program_of(const teach::script& typed, const fs::path& notes) {
  const fs::path file = typed.program.empty() ? fs::path(notes).replace_extension(".cpp")
                                              : notes.parent_path() / typed.program;
  return find_source(file.has_extension() ? file.string() : typed.program);
}

// Compiles and runs it with no noise: that a lecture's program fails may be the point.
std::string record_quietly(const program_source& source, const std::string& seed) {
  const host::temporary_folder scratch;
  const fs::path program = scratch / "program";
  compile({source.file, program, open_cache().value_or(scratch.path()), false});
  host::process running({.arguments = {program},
                         .environment = {{"ORRERY_TRACE", "trace.orr"},
                                         {"ORRERY_SEED", seed},
                                         {"ORRERY_SCHEDULE", std::nullopt},
                                         {"ORRERY_LIVE", "off"}},
                         .folder = scratch.path(),
                         .capture = true});
  const trace::program_exited exit = exit_of(running.wait());
  const fs::path trace = scratch / "trace.orr";
  if (!is_trace(trace)) {
    throw std::runtime_error(fmt::format("{} {}, and made no trace.\n{}", shown(source.file),
                                         describe(exit), running.errors()));
  }
  const auto sources = gather_sources(replay::recording::open(trace).source_paths(), program);
  replay::append_to_trace(trace, sources.texts, exit, lesson_beside(source.file));
  return replay::read_trace_file(trace);
}

std::string contents_of(const replay::lecture& notes) {
  const auto questions = std::ranges::count_if(
      notes.notes, [](const auto& each) { return !each.second.asks.prompt.empty(); });
  return fmt::format("{} and {}", replay::count_of(notes.notes.size(), "noted step"),
                     replay::count_of(static_cast<std::uint64_t>(questions), "question"));
}

const replay::lecture& readable_notes(const replay::recording& run, const std::string& name) {
  if (run.lecture().is_unreadable)
    throw std::runtime_error(fmt::format("{}: {}", name, run.lecture().trouble));
  return run.lecture();
}

// A cut or a copy holds less than its source, so not even --force lets it take that one's place.
fs::path destination_beside(const std::string& source, const std::string& output, bool force) {
  std::error_code unrelated;
  if (fs::equivalent(source, output, unrelated))
    throw std::runtime_error("-o names the trace itself. Give the new one another name.");
  return checked_destination(output, force);
}

}  // namespace

int make_lecture(const make_lecture_options& options) {
  const fs::path notes = find_notes(options.notes);
  const teach::script typed = teach::read_script(notes);
  if (!typed.seed.empty() && !whole_number(typed.seed))
    throw std::runtime_error(fmt::format("{}: seed: takes a whole number.", typed.name));
  const fs::path output = checked_destination(
      options.output.empty() ? notes.stem().string() + ".orr" : options.output, options.force);
  const std::string recorded = record_quietly(program_of(typed, notes), typed.seed);
  const auto placed = teach::place_notes(typed, replay::recording::from_bytes(recorded, output));
  teach::write_whole(output, replay::with_lecture(recorded, placed, output));
  remark(fmt::format("made {0}, with {1}.\n  Present it with: orrery view {0} --present",
                     shown(output), contents_of(placed)));
  return 0;
}

int import_notes(const import_notes_options& options) {
  const auto run = replay::recording::open(options.trace);
  if (host::holds_notes(options.trace) && !options.force) {
    throw std::runtime_error(
        fmt::format("{} holds notes already. Add --force to replace them.", options.trace));
  }
  const auto placed = teach::place_notes(teach::read_script(options.notes), run);
  teach::save_notes(options.trace, run.info().fingerprint, placed);
  remark(fmt::format("{} now has {}.", options.trace, contents_of(placed)));
  return 0;
}

int print_notes(const print_notes_options& options) {
  const auto run = replay::recording::open(options.trace);
  if (readable_notes(run, options.trace).empty()) remark(options.trace + " holds no notes.");
  fmt::print("{}", teach::script_of(run));
  return 0;
}

int cut_steps(const cut_options& options) {
  const auto run = replay::recording::open(options.trace);
  const auto first = chosen_step(run, options.from, options.trace, "--from");
  const auto last = chosen_step(run, options.to, options.trace, "--to");
  if (first > last || last == 0)
    throw std::runtime_error(fmt::format("there are no steps from {} to {}.", first, last));
  const fs::path output = destination_beside(options.trace, options.output, options.force);
  const auto made = teach::cut(run, first, last, readable_notes(run, options.trace));
  teach::write_whole(output, made.bytes);
  remark(fmt::format("made {}. Its step {} is step {} of {}.", shown(output), made.first,
                     std::max<replay::step_number>(first, 1), options.trace));
  return 0;
}

int copy_for_students(const students_copy_options& options) {
  const std::string bytes = replay::read_trace_file(options.trace);
  const auto run = replay::recording::from_bytes(bytes, options.trace);
  const auto notes = for_students(readable_notes(run, options.trace));
  if (replay::split_into_chunks(bytes, options.trace).damaged) {
    throw std::runtime_error(fmt::format(
        "{} is damaged, and what can't be read might hold answers. `orrery lecture cut` makes a "
        "sound trace of it.",
        options.trace));
  }
  const fs::path output = destination_beside(options.trace, options.output, options.force);
  teach::write_whole(output, replay::with_lecture(bytes, notes, options.trace));
  remark(fmt::format("made {}, with {}, and no speaker notes or answers.", shown(output),
                     contents_of(notes)));
  return 0;
}

int make_handout(const handout_options& options) {
  std::vector<std::string> arguments{"--handout", options.output};
  if (options.answers) arguments.emplace_back("--answers");
  arguments.insert(arguments.end(), {"--", options.trace});
  return view(arguments);
}

}  // namespace orrery::cli
