// What an exercise asks of one run. A check looks at behaviour only, and never at the source.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "learn/step_pattern.hpp"

namespace orrery::learn {

struct bounds {
  double least = 0;
  double most = std::numeric_limits<double>::infinity();
};

struct output_rule {
  std::vector<std::string> lines;
  bool in_any_order = false;
};

// The simulated clock's reading at the end.
struct seconds_rule {
  bounds allowed;
};

struct count_rule {
  step_pattern steps;
  bounds allowed;
};

// The most operations that are ever active together, of those whose start matches.
struct at_once_rule {
  step_pattern starts;
  bounds allowed;
};

// Both happen, and no `then` comes before the first `first`.
struct order_rule {
  step_pattern first;
  step_pattern then;
};

using rule = std::variant<output_rule, seconds_rule, count_rule, at_once_rule, order_rule>;

struct check {
  std::string claim;  // what is true of a right answer, in a student's words
  learn::rule rule;
  std::optional<step_pattern> look_at;  // the step to open, instead of the rule's own choice
};

struct problem {
  std::string text;
  replay::step_number step = 0;  // the one that matters
};

// Gives nothing if the check holds.
std::optional<problem> apply(const check& asked, const replay::recording& run,
                             const std::string& output);

}  // namespace orrery::learn
