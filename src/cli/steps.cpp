#include "cli/steps.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "cli/terminal.hpp"
#include "cli/text.hpp"
#include "replay/names.hpp"

namespace orrery::cli {

replay::step_number chosen_step(const replay::recording& run, const std::string& text,
                                const std::string& name, const char* option) {
  const replay::step_number last = run.last_step();
  if (text == "end") return last;
  const auto step = whole_number(text);
  if (!step) {
    throw std::runtime_error(
        fmt::format("{} takes a number from 0 to {}, or end, not '{}'", option, last, text));
  }
  if (*step > last) {
    throw std::runtime_error(fmt::format("step {} is past the end: {} has steps 0 to {}", *step,
                                         name.empty() ? "the process" : name, last));
  }
  return static_cast<replay::step_number>(*step);
}

void print_steps(const replay::recording& run, step_range range) {
  const auto last = run.last_step();
  const auto step_width = fmt::formatted_size("{}", last);
  const auto time_width = replay::format_time(run.time_at(last)).size();

  replay::cursor reader(run);
  for (replay::step_number step = range.first - 1; step < last && range.most > 0;) {
    ++step;
    if (!range.all && !run.is_notable(step)) continue;
    --range.most;
    reader.seek(step);
    const auto margin = fmt::format("{:>{}}  {:>{}}", step, step_width,
                                    replay::format_time(run.time_at(step)), time_width);
    fmt::print("{}  {}\n", paint(margin, ink::faint), reader.sentence());
  }
}

void print_caveat(const replay::recording& run) {
  if (const auto caveat = run.caveat(); !caveat.empty()) {
    fmt::print("{}\n", paint(caveat, ink::yellow));
  }
}

}  // namespace orrery::cli
