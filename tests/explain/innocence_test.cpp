// No example has a finding, and no lesson but those that are about the mistake.
#include <deque>
#include <map>
#include <set>

#include "host/lessons.hpp"
#include "orrery/core/sanitizer.hpp"
#include "replay/findings.hpp"
#include "support/catch.hpp"
#include "support/programs.hpp"

namespace orrery::testing {
namespace {

using kinds = std::set<std::string>;

// Some of the programs sleep on the real clock, so several run at a time.
kinds kinds_under_100_seeds(const std::string& program, const char* clock) {
  // A sanitized process is slow to start and to end, and finds nothing that a plain one does not.
  const int seeds = detail::has_address_sanitizer() ? 10 : 100;
  constexpr int at_a_time = 10;
  const temporary_folder folder;
  kinds found;
  for (int first = 1; first <= seeds; first += at_a_time) {
    std::deque<host::process> runs;
    const auto trace_of = [&](int seed) { return folder / std::to_string(seed); };
    for (int seed = first; seed < first + at_a_time; ++seed) {
      runs.emplace_back(host::command{.arguments = {program},
                                      .environment = {{"ORRERY_SEED", std::to_string(seed)},
                                                      {"ORRERY_CLOCK", clock},
                                                      {"ORRERY_TRACE", trace_of(seed)}},
                                      .folder = folder.path(),
                                      .capture = true});
    }
    for (int seed = first; seed < first + at_a_time; ++seed, runs.pop_front()) {
      runs.front().wait();
      const auto run = replay::recording::open(trace_of(seed));
      REQUIRE(!run.history().tasks.empty());
      for (const replay::finding& each : findings_of(run)) {
        if (found.emplace(advice_for(each.kind).kind).second)
          UNSCOPED_INFO(seed << ": " << each.message);
      }
    }
  }
  return found;
}

}  // namespace

TEST_CASE("under 100 seeds, a lesson has no finding but the one that it is about") {
  const std::map<std::string, kinds> about = {
      {"01", {"never_started"}}, {"04", {"blocked_scheduler"}}, {"09", {"deadlock"}}};
  const auto lesson = GENERATE(from_range(host::list_lessons(source_folder() / "tutorials")));
  INFO("lesson " << lesson.number);
  const auto program = build_folder() / "tests" / ("lesson_" + lesson.folder.filename().string());
  const kinds expected = about.contains(lesson.number) ? about.at(lesson.number) : kinds();
  CHECK(kinds_under_100_seeds(program, "") == expected);
}

TEST_CASE("under 100 seeds, no example that runs by itself has a finding") {
  std::size_t checked = 0;
  for (const std::filesystem::path& file :
       std::filesystem::directory_iterator(source_folder() / "examples")) {
    if (file.extension() != ".cpp" || read_file(file).find("int main()") == std::string::npos)
      continue;
    INFO(file);
    // The simulated clock stands still during an offload, so a timeout around one needs the real.
    const char* clock = file.stem() == "count_primes" ? "real" : "simulated";
    CHECK(kinds_under_100_seeds(build_folder() / "examples" / file.stem(), clock).empty());
    ++checked;
  }
  CHECK(checked >= 10);
}

}  // namespace orrery::testing
