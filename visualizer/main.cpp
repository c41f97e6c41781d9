// The command line of `orrery-visualizer`.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdio>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "app.hpp"
#include "platform/desktop_library.hpp"
#include "platform/picture.hpp"
#include "platform/system_fonts.hpp"
#include "platform/window.hpp"
#include "replay/names.hpp"

namespace orrery::visualizer {
namespace {

constexpr int failure_status = 2;

struct options {
  std::string trace;
  std::string step = "0";
  int process = 0;
  bool control = false;
  std::optional<std::string> source;
  std::optional<std::string> tab;
  std::string theme = "light";
  bool by_time = false;
  std::optional<std::string> size;
  std::optional<std::string> task;
  std::optional<std::string> png;
  bool present = false;
  std::optional<std::string> side;
  std::string panel;
  std::optional<std::string> handout;
  bool answers = false;
};

const std::map<std::string, tab>& tabs_by_name() {
  static const std::map<std::string, tab> tabs{
      {"timeline", tab::timeline}, {"slots", tab::slots}, {"drains", tab::drains},
      {"findings", tab::findings}, {"story", tab::story}, {"tasks", tab::tasks}};
  return tabs;
}

const std::map<std::string, side_page>& pages_by_name() {
  static const std::map<std::string, side_page> pages{{"none", side_page::none},
                                                      {"lesson", side_page::lesson},
                                                      {"notes", side_page::notes},
                                                      {"predict", side_page::predict},
                                                      {"scheduler", side_page::scheduler}};
  return pages;
}

void add_teaching_options(CLI::App& command, options& given) {
  std::vector<std::string> panels{"source", "stage", "objects", "inspector", "output"};
  for (const auto& [name, which] : tabs_by_name()) panels.push_back(name);
  command.add_flag("--present", given.present, "Large type and one panel, for a projector");
  command.add_option("--side", given.side, "What to show beside the replay")
      ->check(CLI::IsMember(pages_by_name()));
  command.add_option("--panel", given.panel, "Make the picture of this panel alone, in large type")
      ->check(CLI::IsMember(panels))
      ->needs("--png");
  auto* handout = command.add_option("--handout", given.handout,
                                     "Write the noted steps as Markdown with pictures");
  handout->type_name("FOLDER")->needs("TRACE")->excludes("--png");
  command.add_flag("--answers", given.answers, "Put answers and speaker notes in the handout")
      ->needs(handout);
}

void set_up_classroom(classroom& room, const options& given) {
  room.presenting = given.present || !given.panel.empty();
  room.only_panel = given.panel;
  // A picture, or what a stray Esc leaves on a projector, should not hold speaker notes unasked.
  if (!given.side && !given.png && !given.present) return;
  const side_page wanted = pages_by_name().at(given.side.value_or("none"));
  if (!room.offers(wanted)) {
    throw std::runtime_error(
        wanted == side_page::lesson
            ? "this trace carries no lesson. `orrery run 06` makes one that does."
        : wanted == side_page::scheduler ? "--side scheduler needs --pid and --control."
                                         : "that page needs a trace, and not a running process.");
  }
  room.show(wanted);
}

std::optional<std::uint64_t> number_in(std::string_view text) {
  std::uint64_t number = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || rest != text.end()) return std::nullopt;
  return number;
}

window_size size_in(std::string_view text) {
  constexpr std::uint64_t largest = 8192;
  const std::size_t cross = std::min(text.find('x'), text.size());
  const std::uint64_t width = number_in(text.substr(0, cross)).value_or(0);
  const std::uint64_t height = number_in(text.substr(std::min(cross + 1, text.size()))).value_or(0);
  if (width < 640 || height < 400 || width > largest || height > largest) {
    throw std::runtime_error(fmt::format(
        "--size takes WIDTHxHEIGHT, from 640x400 to {0}x{0}, not \"{1}\".", largest, text));
  }
  return {static_cast<int>(width), static_cast<int>(height)};
}

step_number step_in(const options& given, step_number last) {
  const auto step = given.step == "end" ? last : number_in(given.step);
  if (!step) {
    throw std::runtime_error(
        fmt::format("--step takes a number or \"end\", not \"{}\".", given.step));
  }
  if (*step > last) {
    throw std::runtime_error(fmt::format("step {} is past the end: the last step of {} is {}.",
                                         *step, given.trace, last));
  }
  return static_cast<step_number>(*step);
}

void open_trace(app& whole, const options& given) {
  workspace& work =
      given.process != 0 ? whole.attach_to(given.process, given.control) : whole.open(given.trace);
  session& shown = work.shown;
  if (given.tab) work.open_tab = tabs_by_name().at(*given.tab);
  set_up_classroom(work.room, given);
  if (given.by_time) work.ruler.toggle_time();
  if (given.process == 0) shown.go_to(step_in(given, shown.run().last_step()));
  shown.settle(0);
  if (!given.task) return;
  const task_id task{number_in(*given.task).value_or(0)};
  if (shown.past().find(task) == nullptr && shown.now().find(task) == nullptr) {
    throw std::runtime_error(
        fmt::format("{} has no task with the number {}.", given.trace, *given.task));
  }
  shown.select(task);
}

int run(int count, char** arguments) {
  options given;
  CLI::App command("Replays a trace of an Orrery program, step by step.", "orrery-visualizer");
  auto* trace =
      command.add_option("TRACE", given.trace, "A .orr file. With none, the start screen");
  command.add_option("--step", given.step, "The step to show")->type_name("N|end")->needs(trace);
  command.add_option("--tab", given.tab, "The tab to show")->check(CLI::IsMember(tabs_by_name()));
  auto* process =
      command.add_option("--pid", given.process, "A running process, instead of a trace")
          ->type_name("PID")
          ->check(CLI::PositiveNumber)
          ->excludes(trace);
  command.add_flag("--control", given.control, "Allow pausing, stepping and breakpoints")
      ->needs(process);
  command
      .add_option("--source", given.source,
                  "The folder to read source files from, where the trace has none")
      ->type_name("DIR");
  command
      .add_flag("--by-time", given.by_time, "Draw the Timeline and the Slots to the scale of time")
      ->needs(trace);
  command.add_option("--theme", given.theme, "The colours")
      ->check(CLI::IsMember({"light", "dark"}));
  command.add_option("--size", given.size, "In pixels")->type_name("WxH");
  command.add_option("--select", given.task, "The task to select")
      ->type_name("TASK_NUMBER")
      ->needs(trace);
  command.add_option("--png", given.png, "Save a picture, and open no window")->type_name("FILE");
  add_teaching_options(command, given);
  try {
    command.parse(count, arguments);
  } catch (const CLI::Success& request) {
    return command.exit(request);
  }

  const auto size = given.size ? std::optional(size_in(*given.size)) : std::nullopt;
  desktop_library traces;
  if (given.source) traces.sources = attach::source_folder(*given.source);
  app whole(traces, find_system_font);
  whole.dark = given.theme == "dark";
  const bool has_subject = !trace->empty() || !process->empty();
  if (given.tab && !has_subject) throw std::runtime_error("--tab requires TRACE or --pid.");
  !has_subject ? whole.show_start_screen() : open_trace(whole, given);
  if (given.handout) {
    const window_size pixels = size.value_or(window_size{1280, 720});
    save_handout(whole, pixels.width, pixels.height, *given.handout, given.answers);
    return 0;
  }
  if (given.png) {
    std::error_code unrelated;
    if (std::filesystem::equivalent(given.trace, *given.png, unrelated)) {
      throw std::runtime_error("--png names the trace itself. Give the picture another name.");
    }
    const window_size pixels = size.value_or(window_size{1600, 900});
    save_picture(whole, pixels.width, pixels.height, *given.png);
    return 0;
  }
  if (!trace->empty()) traces.remember(given.trace);
  run_window(whole, size);
  return 0;
}

}  // namespace
}  // namespace orrery::visualizer

int main(int count, char** arguments) {
  try {
    return orrery::visualizer::run(count, arguments);
  } catch (const std::exception& error) {
    std::fputs(("orrery: " + orrery::replay::printable(error.what()) + "\n").c_str(), stderr);
    return orrery::visualizer::failure_status;
  }
}
