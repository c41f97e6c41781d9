// The command line of `orrery`. CLI11 is slow to compile, so no other file includes it.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cerrno>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "cli/build_settings.hpp"
#include "cli/commands.hpp"
#include "cli/lecture.hpp"
#include "cli/terminal.hpp"
#include "cli/text.hpp"
#include "learn/commands.hpp"
#include "learn/confinement.hpp"

namespace orrery::cli {
namespace {

using words = std::vector<std::string>;

class command_line {
 public:
  explicit command_line(words for_program) : for_program_(std::move(for_program)) {
    app_.set_version_flag("--version", fmt::format("orrery {}", build_settings::version));
    app_.require_subcommand(0, 1);
    app_.footer("Start with: orrery run 00, and then: orrery learn");
    add_run();
    add_learn();
    add_record();
    app_.add_subcommand("view", "Open a trace in the visualizer");
    add("ps", "List the running processes that you can attach to", ps);
    add_attach();
    add_story();
    add_info();
    add_state();
    add_lecture();
    add_why();
    add_check();
    add_explore();
    add_diff();
    add_export();
  }

  int execute(words own) {
    if (own.empty() || own.front() == "help") own = {"--help"};
    const auto first = own.front();
    std::ranges::reverse(own);  // CLI11 takes them from the back
    try {
      app_.parse(own);
    } catch (const CLI::Success& help_or_version) {
      return app_.exit(help_or_version);
    } catch (const CLI::ParseError& error) {
      if (app_.get_subcommands().empty()) {
        throw std::runtime_error(fmt::format("'{}' is not a command. See: orrery --help", first));
      }
      throw std::runtime_error(fmt::format("{}. See: orrery {} --help", error.what(), first));
    }
    return status_;
  }

 private:
  template <class Options>
  struct subcommand {
    CLI::App& parser;
    Options& options;
  };

  template <class Options>
  subcommand<Options> add(const char* name, const char* summary, int (*action)(const Options&),
                          CLI::App* parent = nullptr) {
    auto options = std::make_shared<Options>();
    auto* parser = (parent != nullptr ? *parent : app_).add_subcommand(name, summary);
    parser->callback([this, options, action] {
      if constexpr (requires { options->arguments; }) {
        std::ranges::copy(for_program_, std::back_inserter(options->arguments));
      }
      status_ = action(*options);
    });
    if constexpr (requires { options->trace; }) {
      auto* trace = parser->add_option("TRACE", options->trace, "A .orr file");
      if constexpr (requires { options->pid; }) {
        auto* pid =
            add_pid(*parser, "--pid", options->pid, "A running process, instead of a trace");
        parser->parse_complete_callback([trace, pid] {
          if (trace->empty() && pid->empty()) throw CLI::RequiredError("TRACE or --pid");
          if (!trace->empty() && !pid->empty()) throw CLI::ExcludesError("TRACE", "--pid");
        });
      } else {
        trace->required();
      }
    }
    if constexpr (requires { options->json; }) {
      parser->add_flag("--json", options->json, "Print JSON");
    }
    if constexpr (requires { options->force; }) add_force(*parser, options->force);
    return {*parser, *options};
  }

  static void add_force(CLI::App& parser, bool& force) {
    parser.add_flag("--force", force, "Overwrite a lecture's notes");
  }

  static CLI::Option* add_pid(CLI::App& parser, const char* name, int& pid, const char* summary) {
    return parser.add_option(name, pid, summary)
        ->type_name("PID")
        ->check([](const std::string& text) {
          return whole_number(text).value_or(0) != 0
                     ? ""
                     : fmt::format("'{}' is not a process id", text);
        });
  }

  static void add_tracing_options(CLI::App& parser, tracing_options& options) {
    parser.add_option("-o,--output", options.output, "Keep the trace in this file")
        ->type_name("TRACE");
    parser.add_option("--clock", options.clock, "Run on this clock")
        ->check(CLI::IsMember({"simulated", "real"}));
    parser.add_option("--seed", options.seed, "Pick among ready tasks by this seed, not in order")
        ->type_name("N")
        ->check([](const std::string& text) {
          return whole_number(text) ? "" : fmt::format("'{}' is not a whole number", text);
        });
    parser.add_option("--schedule", options.schedule, "Repeat a run that orrery explore found")
        ->type_name("SCHEDULE")
        ->excludes("--seed", "--clock")
        ->check([](const std::string& text) {
          return trace::parse_schedule(text) ? "" : fmt::format("'{}' is not a schedule", text);
        });
    parser.add_flag("--no-source", options.no_source, "Leave the source text out of the trace");
    add_force(parser, options.force);
  }

  void add_run() {
    auto [parser, options] = add("run", "Compile and record a lesson or a file, then view it", run);
    parser.add_option("LESSON|FILE.cpp", options.target, "A lesson's number or name, or a file");
    add_tracing_options(parser, options.tracing);
    parser.add_flag("--no-view", options.no_view, "Print the story instead of opening a window");
    parser.add_flag("--live", options.live, "Step the real process, which starts paused")
        ->excludes("--no-view");
    parser
        .add_flag_callback(
            "--be-scheduler", [&chosen = options] { chosen.live = chosen.be_scheduler = true; },
            "Run it live, and pick which ready task runs")
        ->excludes("--no-view");
    parser.add_flag("--verbose", options.verbose, "Show the compiler's command and all it says");
    parser.footer("Whatever follows -- is passed to the program.");
  }

  void add_learn() {
    auto* course = app_.add_subcommand("learn", "Do the course's exercises, or set homework");
    course->require_subcommand(0, 1);
    course->footer("With no subcommand, it starts the course or grades the exercise in hand.");
    course->preparse_callback([](std::size_t /*words*/) { learn::catch_interruptions(); });
    const char* no_view = "Open no window";
    auto own = std::make_shared<learn::student_options>();
    const char* which = "Its number or name; else the one in hand";
    course->add_option("EXERCISE", own->exercise, which);
    course->add_flag("--no-view", own->no_view, no_view);
    course->callback([this, course, own] {
      if (course->get_subcommands().empty()) status_ = learn::carry_on(*own);
    });

    const auto for_student = [&](const char* name, const char* summary, auto action, bool views) {
      auto [parser, options] = add(name, summary, action, course);
      parser.add_option("EXERCISE", options.exercise, which);
      if (views) parser.add_flag("--no-view", options.no_view, no_view);
    };
    auto start = add("start", "Copy the course, or what is missing of it", learn::start, course);
    start.parser.add_option("FOLDER", start.options.folder, "orrery-course unless given");
    add("list", "Show your progress", learn::list, course);
    for_student("check", "Grade an exercise", learn::check_answer, true);
    for_student("watch", "Grade an exercise, or replay a lesson, at each save", learn::watch, true);
    for_student("hint", "Give the next hint", learn::hint, false);
    for_student("solution", "Print a solution", learn::solution, false);
    add_homework(*course);
  }

  void add_homework(CLI::App& course) {
    auto made = add("new", "For teachers: start an exercise", learn::new_exercise, &course);
    made.parser.add_option("FOLDER", made.options.folder, "The folder to make")->required();

    auto pack = add("pack", "For teachers: test an exercise, and copy it without its solution",
                    learn::pack, &course);
    pack.parser.add_option("EXERCISE", pack.options.folder, "A folder, or a lesson")->required();
    pack.parser.add_option("-o,--output", pack.options.output, "EXERCISE-handout unless given")
        ->type_name("FOLDER");

    auto [parser, options] = add("grade", "For teachers: mark submissions", learn::mark, &course);
    parser.add_option("DIR", options.submissions, "Has NAME.cpp or NAME/ for each student")
        ->required();
    parser.add_option("--exercise", options.exercise, "A folder or a lesson; else this folder");
    parser.add_option("-o,--output", options.output, "DIR-marks unless given")->type_name("FOLDER");
    parser.add_flag("--trusted", options.trusted, "Run them with no isolation, as you");
  }

  void add_record() {
    auto [parser, options] = add("record", "Record a program that is already built", record);
    add_tracing_options(parser, options.tracing);
    parser.get_option("--output")->required();
    parser.footer("The program goes last: orrery record -o TRACE -- PROGRAM ARGUMENTS");
    parser.add_option_function<std::string>(
        "PROGRAM", [&arguments = options.arguments](const auto& name) { arguments = {name}; },
        "A program that uses the library");
  }

  void add_attach() {
    auto [parser, options] = add("attach", "Watch a running process in the visualizer", attach_to);
    auto* pid = add_pid(parser, "PID", options.pid, "With none, the window lists the processes");
    auto* output = parser.add_option("-o,--output", options.output, "Record it, with no window");
    output->type_name("TRACE")->needs(pid)->each(
        [&records = options.records](const auto&) { records = true; });
    parser.add_option("--for", options.length, "Record for this long, and not until Ctrl-C")
        ->type_name("2s")
        ->needs(output);
    parser.add_flag("--control", options.control, "Allow pausing, stepping and breakpoints")
        ->needs(pid)
        ->excludes(output);
    const auto pass_on = [&, &to = parser, &words = options.for_visualizer](
                             const char* name, const char* type, const char* summary) {
      const auto keep = [&words, name](const std::string& value) {
        words.insert(words.end(), {name, value});
      };
      to.add_option_function<std::string>(name, keep, summary)->type_name(type)->excludes(output);
    };
    pass_on("--source", "DIR", "The folder to read its source files from");
    pass_on("--tab", "NAME", "The tab to show");
    pass_on("--size", "WxH", "Of the window, in pixels");
    pass_on("--png", "FILE", "Save a picture, and open no window");
  }

  void add_story() {
    auto [parser, options] = add("story", "Tell a recorded run in plain sentences", story);
    parser.add_flag("--all", options.all, "Tell every step, not only the notable ones");
  }

  void add_info() { add("info", "Say what a trace holds", info); }

  void add_state() {
    auto [parser, options] = add("state", "Show everything that exists at one step", state);
    parser.add_option("--step", options.step, "The step; the last one unless given")
        ->type_name("N|end");
  }

  static void add_seconds(CLI::App& parser, const char* name, double& seconds,
                          const char* summary) {
    const std::map<std::string, double> units{{"ms", 0.001}, {"s", 1}, {"min", 60}};
    parser.add_option(name, seconds, fmt::format("{}; {} s unless given", summary, seconds))
        ->transform(CLI::AsNumberWithUnit(units).description(""))
        ->check(CLI::Range(0.001, 1e6).description(""))
        ->type_name("TIME");
  }

  void add_why() {
    auto [parser, options] = add("why", "Say what a task, or a whole program, waits for", why);
    parser.add_option("TRACE", options.first, "A .orr file");
    parser.add_option("TASK", options.second, "A task's name or number; with none, all of them");
    add_pid(parser, "--pid", options.pid, "A running process, instead of a trace");
    parser.add_option("--step", options.step, "The step; the most telling one unless given")
        ->type_name("N|end");
    parser.add_flag("--all", options.all, "List every group of waits, not just one screen");
  }

  void add_check() {
    auto [parser, options] = add("check", "Look for mistakes in a run", check);
    add_seconds(parser, "--slow-drain", options.slow_drain, "A drain this long is a finding");
  }

  void add_explore() {
    auto [parser, options] = add("explore", "Run a program under many schedules", explore);
    parser.add_option("LESSON|FILE.cpp", options.target, "To be compiled; or else see below");
    parser.add_option("-o,--output", options.output, "Keep a trace of each outcome in this folder")
        ->type_name("DIR");
    parser.add_option("--runs", options.search.runs, "The most schedules to try")
        ->type_name("N")
        ->check(CLI::Range(1, 1'000'000'000).description(""))
        ->capture_default_str();
    parser.add_option("--strategy", options.strategy, "Search in one way only")
        ->check(CLI::IsMember({"exhaustive", "random", "pct"}));
    parser.add_option("--seed", options.search.seed, "Try other random schedules")
        ->type_name("N")
        ->check(CLI::NonNegativeNumber.description(""));
    add_seconds(parser, "--timeout", options.timeout, "A run that takes this long fails");
    add_seconds(parser, "--for", options.time_in_all, "Stop searching after this long");
    parser.add_flag("--all", options.all, "Show every outcome, not just the first few");
    parser.add_flag("--no-source", options.no_source, "Leave the source text out of the traces");
    parser.footer("A built program goes last: orrery explore -- PROGRAM ARGUMENTS");
  }

  void add_diff() {
    auto [parser, options] = add("diff", "Show where two runs first part ways", diff);
    parser.add_option("A", options.traces[0], "A .orr file")->required();
    parser.add_option("B", options.traces[1], "Another")->required();
    parser.add_option("--steps", options.steps, "How many steps of each to tell from there")
        ->type_name("N")
        ->check(CLI::Range(1, 1'000'000'000).description(""))
        ->capture_default_str();
  }

  void add_export() {
    auto [parser, options] = add("export", "Write a trace in another tool's format", export_trace);
    auto* formats = parser.add_option_group("format")->require_option(1);
    formats->add_flag("--perfetto", options.perfetto, "Tracks, slices, arrows and counters");
    formats->add_flag("--jsonl", options.json_lines, "A line of JSON for each step");
    parser.add_option("-o,--output", options.output, "Write this file, not standard output")
        ->type_name("FILE");
  }

  void add_lecture() {
    auto* group = app_.add_subcommand("lecture", "Make a lecture, cut it, and hand it out");
    group->require_subcommand(1)->footer("Start with: orrery lecture make quorum");
    const auto add_output = [](const auto& command, const char* type, const char* summary) {
      return command.parser.add_option("-o,--output", command.options.output, summary)
          ->type_name(type);
    };
    const auto make = add("make", "Record a program, and add its notes", make_lecture, group);
    make.parser.add_option("NAME|NOTES.txt", make.options.notes, "A ready lecture, or your notes");
    add_output(make, "TRACE", "NAME.orr unless given");
    const auto load =
        add("import", "Put the notes of a text file into a trace", import_notes, group);
    load.parser.add_option("NOTES.txt", load.options.notes, "The notes")->required();
    add("notes", "Print a trace's notes, as import takes them", print_notes, group);
    const auto cut = add("cut", "Make a new trace of a range of steps", cut_steps, group);
    cut.parser.add_option("--from", cut.options.from, "The first step")->type_name("N");
    cut.parser.add_option("--to", cut.options.to, "The last step")->type_name("N|end");
    add_output(cut, "TRACE", "The new trace")->required();
    add_output(add("copy", "Make the students' copy: no speaker notes, and no answers",
                   copy_for_students, group),
               "TRACE", "The copy")
        ->required();
    const auto handout =
        add("handout", "Write the noted steps as Markdown with pictures", make_handout, group);
    add_output(handout, "FOLDER", "A new or empty folder")->required();
    handout.parser.add_flag("--answers", handout.options.answers, "With answers and speaker notes");
  }

  CLI::App app_{"Records programs that use Orrery, and replays them step by step.", "orrery"};
  words for_program_;
  int status_ = 0;
};

int dispatch(const words& all) {
  if (!all.empty() && all.front() == "view") return view({all.begin() + 1, all.end()});

  // A program's arguments never go through CLI11, which would unpack one such as "[a,b]".
  const bool runs_program =
      !all.empty() && (all.front() == "run" || all.front() == "record" || all.front() == "explore");
  const auto dashes = runs_program ? std::ranges::find(all, "--") : all.end();
  command_line line({dashes == all.end() ? dashes : dashes + 1, all.end()});
  const int status = line.execute({all.begin(), dashes});
  if (std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "can't write the output");
  }
  return status;
}

}  // namespace
}  // namespace orrery::cli

int main(int argc, char** argv) {
  try {
    return orrery::cli::dispatch({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    orrery::cli::remark(error.what());
    return orrery::cli::error_status;
  }
}
