// Records a small program, and says what is found in it.
#pragma once

#include <orrery/explore.hpp>
#include <string>

#include "replay/findings.hpp"
#include "replay/traces.hpp"

namespace orrery::testing {

// Many of these programs end in an exception, which is not what is being tested.
template <class Work>
auto program_of(Work work, const options& chosen = simulated) {
  return [work, chosen] {
    try {
      if constexpr (std::invocable<Work, scope&>) {
        run(with_scope("test", work), chosen);
      } else {
        run(work(), chosen);
      }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    }
  };
}

// "kind: message", one a line.
inline std::string findings_in(const replay::recording& run) {
  std::string all;
  for (const replay::finding& each : findings_of(run))
    all += fmt::format("{}: {}\n", advice_for(each.kind).kind, each.message);
  return all;
}

// The message of the program's one finding, which has to be of this kind.
template <class Work>
std::string only_finding(std::string_view kind, Work work, const options& chosen = simulated) {
  const replay::recording run = recording_of(program_of(work, chosen));
  const auto found = findings_of(run);
  INFO(findings_in(run));
  REQUIRE(found.size() == 1);
  CHECK(advice_for(found.front().kind).kind == kind);
  CHECK(found.front().step > 0);
  CHECK(found.front().step <= run.last_step());
  return found.front().message;
}

// The program has no finding, in whichever order its tasks run.
template <class Work>
void check_innocent(Work work) {
  const exploration result = explore(program_of(work), {.runs = 60});
  INFO(result.report);
  CHECK(result.passed);
}

}  // namespace orrery::testing
