// A verdict in words, for a terminal or for a file that goes back to the student.
#pragma once

#include <string>

#include "learn/grader.hpp"

namespace orrery::learn {

// Each claim with its fate, and a sentence to sum up. All of it is printable.
std::string feedback_of(const verdict& graded, bool for_terminal);

// One line on why it did not pass.
std::string main_problem(const verdict& graded);

// "orrery view FILE --step 12", ready for a shell.
std::string command_to_view(const std::string& trace, replay::step_number step);

}  // namespace orrery::learn
