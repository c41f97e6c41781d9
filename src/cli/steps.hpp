// What the commands that read a trace have in common: choosing a step, and telling some.
#pragma once

#include <cstddef>
#include <string>

#include "replay/recording.hpp"

namespace orrery::cli {

// From the value of --step. `name` stands for the trace in the message that a bad one throws.
replay::step_number chosen_step(const replay::recording& run, const std::string& text,
                                const std::string& name, const char* option = "--step");

struct step_range {
  replay::step_number first = 1;
  std::size_t most = SIZE_MAX;
  bool all = false;  // the runtime's small print too
};

// A line for each step: its number, its time and its sentence.
void print_steps(const replay::recording& run, step_range range);

// Says what is missing from the trace, if anything is.
void print_caveat(const replay::recording& run);

}  // namespace orrery::cli
