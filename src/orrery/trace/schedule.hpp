// A schedule says which task runs whenever several are ready. ORRERY_SCHEDULE holds one as text.
//
//   usual          always the front of the ready queue
//   2:1,7:3        the same, but at choice 2 the task behind 1 other, and at choice 7 behind 3
//   random:SEED    any ready task, each as likely
//   pct:SEED:D:N   tasks get random priorities, and at D of the first N choices one loses its own
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::trace {

// A choice is a moment at which more than one task is ready. Choices are counted from 1.
struct departure {
  std::uint64_t choice = 0;
  std::uint64_t position = 0;  // how many tasks were ahead of the one that ran
};

// A choice is among the first so many ready tasks, which bounds what it costs.
inline constexpr std::uint64_t widest_choice = 256;

struct schedule {
  enum class method : std::uint8_t { listed, random, pct };

  method by = method::listed;
  std::vector<departure> departures{};  // in the order of their choices
  std::uint64_t seed = 0;
  std::uint64_t demotions = 0;
  std::uint64_t choices = 0;
};

inline std::string to_string(const schedule& order) {
  using std::to_string;
  if (order.by == schedule::method::random) return "random:" + to_string(order.seed);
  if (order.by == schedule::method::pct) {
    return "pct:" + to_string(order.seed) + ':' + to_string(order.demotions) + ':' +
           to_string(order.choices);
  }
  std::string text;
  for (const departure& each : order.departures) {
    text += (text.empty() ? "" : ",") + to_string(each.choice) + ':' + to_string(each.position);
  }
  return text.empty() ? "usual" : text;
}

// Gives nothing if the text is not a schedule.
inline std::optional<schedule> parse_schedule(std::string_view text) {
  const auto skip = [&text](std::string_view word) {
    const bool is_there = text.substr(0, word.size()) == word;
    if (is_there) text.remove_prefix(word.size());
    return is_there;
  };
  const auto read = [&text](std::uint64_t& value) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return error == std::errc{};
  };

  schedule order;
  bool is_valid = true;
  if (skip("random:")) {
    order.by = schedule::method::random;
    is_valid = read(order.seed);
  } else if (skip("pct:")) {
    order.by = schedule::method::pct;
    is_valid =
        read(order.seed) && skip(":") && read(order.demotions) && skip(":") && read(order.choices);
  } else if (!skip("usual")) {
    do {
      const std::uint64_t last = order.departures.empty() ? 0 : order.departures.back().choice;
      departure& next = order.departures.emplace_back();
      is_valid = read(next.choice) && next.choice > last && skip(":") && read(next.position);
    } while (is_valid && skip(","));
  }
  if (!is_valid || !text.empty()) return std::nullopt;
  return order;
}

}  // namespace orrery::trace
