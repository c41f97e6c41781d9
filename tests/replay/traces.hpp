// Records a piece of a test, and reads it back.
#pragma once

#include <string>
#include <vector>

#include "replay/names.hpp"
#include "replay/recording.hpp"
#include "support/programs.hpp"
#include "support/runtime.hpp"

namespace orrery::testing {

template <class Program>
std::string bytes_of(Program program, trace::recorder_options chosen = {}) {
  const temporary_folder scratch;
  {
    const trace::recorder recording(scratch / "test.orr", chosen);
    program();
  }
  return read_file(scratch / "test.orr");
}

template <class Program>
replay::recording recording_of(Program program) {
  return replay::recording::from_bytes(bytes_of(program), "test.orr");
}

// The sentences of the notable steps, or of all, one a line.
inline std::string story_of(const replay::recording& run, bool every_step = false) {
  std::string story;
  replay::cursor at(run);
  for (replay::step_number step = 1; step <= run.last_step(); ++step) {
    if (!every_step && !run.is_notable(step)) continue;
    at.seek(step);
    story += at.sentence() + '\n';
  }
  return story;
}

}  // namespace orrery::testing
