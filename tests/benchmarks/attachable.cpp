#include "attachable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "host/process.hpp"

namespace bench {
namespace {

double nanoseconds_of(workload work, std::uint64_t items) {
  const auto began = std::chrono::steady_clock::now();
  work(items);
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - began).count();
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

// A difference of a percent is lost in the noise of a median, so this takes the best of several.
void time_alone(workload work, std::uint64_t items) {
  const double start = nanoseconds_of(with_orrery::await_child, 1);
  std::array<double, 5> times{};
  for (double& each : times) each = nanoseconds_of(work, items);
  fmt::print("{} {}\n", start, std::ranges::min(times) / static_cast<double>(items));
}

void print_attachable_heading(unsigned rounds) {
  fmt::print(
      "Nanoseconds an item, with ORRERY_LIVE=off and by default, with no viewer: the best of {}\n"
      "processes each. Start is the median of what listening adds to the first run().\n\n"
      "{:<38}{:>8}{:>9}{:>9}{:>10}\n",
      rounds, "workload", "off", "default", "cost", "start");
}

void compare_attachable(std::string_view name, unsigned rounds) {
  std::array<std::vector<double>, 2> starts;
  std::array<std::vector<double>, 2> times;
  for (unsigned turn = 0; turn < 2 * rounds; ++turn) {
    const unsigned listens = turn % 2;
    orrery::host::process alone({.arguments = {"/proc/self/exe", "--alone", std::string(name)},
                                 .environment = {{"ORRERY_LIVE", listens != 0 ? "on" : "off"}},
                                 .capture = true});
    if (!alone.wait().succeeded()) throw std::runtime_error(alone.errors());
    std::istringstream(alone.output()) >> starts[listens].emplace_back() >>
        times[listens].emplace_back();
  }
  const double off = std::ranges::min(times[0]);
  const double on = std::ranges::min(times[1]);
  fmt::print("{:<38}{:>8.1f}{:>9.1f}{:>+8.1f}%{:>7.0f} µs\n", name, off, on, 100 * (on / off - 1),
             (median_of(starts[1]) - median_of(starts[0])) / 1000);
}

}  // namespace bench
