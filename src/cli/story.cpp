// `orrery story`: the run in plain sentences, one step a line.
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "replay/names.hpp"
#include "replay/recording.hpp"

namespace orrery::cli {

int story(const story_options& options) {
  const auto run = replay::recording::open(options.trace);
  const auto last = run.last_step();
  const auto step_width = fmt::formatted_size("{}", last);
  const auto time_width = replay::format_time(run.time_at(last)).size();

  replay::cursor reader(run);
  for (replay::step_number step = 0; step != last;) {
    ++step;
    if (!options.all && !run.is_notable(step)) continue;
    reader.seek(step);
    const auto margin = fmt::format("{:>{}}  {:>{}}", step, step_width,
                                    replay::format_time(run.time_at(step)), time_width);
    fmt::print("{}  {}\n", paint(margin, ink::faint), reader.sentence());
  }
  if (const auto caveat = run.caveat(); !caveat.empty()) {
    fmt::print("{}\n", paint(caveat, ink::yellow));
  }
  return 0;
}

}  // namespace orrery::cli
