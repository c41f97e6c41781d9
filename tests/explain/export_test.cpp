// The exports, read back as JSON.
//
// The Perfetto export is held to the rules of the Trace Event Format, which Perfetto's page
// "Visualizing external trace formats" names as the definition of its JSON input.
#include "replay/export.hpp"

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "explain/findings.hpp"
#include "support/random_program.hpp"

namespace orrery::testing {
namespace {

using nlohmann::json;

std::string exported(void (*write)(const replay::recording&, const replay::text_sink&),
                     const replay::recording& run) {
  std::string text;
  write(run, [&text](std::string_view piece) { text += piece; });
  return text;
}

replay::recording kitchen_run(const options& chosen = simulated) {
  return recording_of(program_of(
      [](scope& inside) -> task<> {
        auto& rack = inside.make<channel<int>>("rack", 2);
        const auto dry = [](channel<int>& from) -> task<> {
          while (auto plate = co_await from.next()) watch("plate", *plate);
        };
        inside.spawn(dry(rack).named("\"dry\x1b\xff"));
        for (int plate = 1; plate <= 3; ++plate) {
          co_await sleep_for(1ms);
          co_await rack.send(plate);
        }
        rack.close();
        mark("done");
      },
      chosen));
}

// What a reader makes of the events, once each has been checked.
class trace_events {
 public:
  using track = std::pair<int, int>;
  struct slice {
    long end = 0;
    std::string name;
  };

  explicit trace_events(const std::string& text) {
    const json document = json::parse(text);
    REQUIRE(document.at("displayTimeUnit") == "ns");
    for (const json& each : document.at("traceEvents")) add(each);
    for (const auto& [where, on_track] : slices) check_track(where, on_track);
    for (const auto& [id, ends] : flow_ends_) check_flow(ends);
  }

  std::map<track, std::string> names;
  std::map<track, std::map<long, slice>> slices;
  std::vector<std::pair<std::string, std::string>> arrows;  // "track: slice" at each end
  std::map<std::string, std::vector<double>> counters;
  std::set<std::string> instants;

 private:
  static track track_of(const json& event) { return {event.at("pid"), event.at("tid")}; }
  static long nanoseconds_of(const json& microseconds) {
    REQUIRE(microseconds.is_number());
    REQUIRE(microseconds >= 0);
    return std::lround(microseconds.get<double>() * 1000);
  }

  void add(const json& event) {
    INFO(event);
    REQUIRE(event.at("pid").is_number_unsigned());
    REQUIRE(event.at("tid").is_number_unsigned());
    const std::string phase = event.at("ph");
    const std::string name = event.at("name");
    if (phase == "M") {
      REQUIRE((name == "process_name" || name == "thread_name"));
      REQUIRE(names.emplace(track_of(event), event.at("args").at("name")).second);
      return;
    }
    const long time = nanoseconds_of(event.at("ts"));
    if (phase == "X") {
      const slice made{time + nanoseconds_of(event.at("dur")), name};
      REQUIRE(made.end > time);
      REQUIRE(slices[track_of(event)].emplace(time, made).second);
    } else if (phase == "i") {
      REQUIRE(event.at("s") == "t");
      instants.insert(name);
    } else if (phase == "C") {
      for (const auto& [series, value] : event.at("args").items()) {
        REQUIRE(value.is_number());
        counters[fmt::format("{} {}", name, series)].push_back(value);
      }
    } else {
      REQUIRE((phase == "s" || phase == "f"));
      flow_ends_[event.at("id")].push_back(event);
    }
  }

  // Slices of one thread must nest. These don't even do that: they follow each other.
  void check_track(const track& where, const std::map<long, slice>& on_track) const {
    REQUIRE(names.contains(where));
    long free_from = 0;
    for (const auto& [begin, each] : on_track) REQUIRE(begin >= std::exchange(free_from, each.end));
  }

  // A flow's ends share a name and a category, and each is bound to the slice around it.
  void check_flow(const std::vector<json>& ends) {
    REQUIRE(ends.size() == 2);
    INFO(ends[0] << ends[1]);
    REQUIRE((ends[0].at("ph") == "s" && ends[1].at("ph") == "f" && ends[1].at("bp") == "e"));
    REQUIRE((ends[0].at("name") == ends[1].at("name") && ends[0].at("cat") == ends[1].at("cat")));
    REQUIRE(ends[0].at("ts") < ends[1].at("ts"));
    const auto bound_to = [this](const json& end) {
      const long time = nanoseconds_of(end.at("ts"));
      const auto& on_track = slices.at(track_of(end));
      const auto later = on_track.lower_bound(time);
      REQUIRE(later != on_track.begin());
      REQUIRE(std::prev(later)->second.end > time);
      return names.at(track_of(end)) + ": " + std::prev(later)->second.name;
    };
    arrows.emplace_back(bound_to(ends[0]), bound_to(ends[1]));
  }

  std::map<long, std::vector<json>> flow_ends_;
};

}  // namespace

TEST_CASE("the Perfetto export has tracks, slices, wake arrows and counters, on either clock") {
  const auto run = kitchen_run({.clock = GENERATE(clock::simulated, clock::real)});
  const trace_events read(exported(replay::export_perfetto, run));
  CHECK(read.slices.size() == run.history().tasks.size() + 1);
  CHECK(read.counters.at("plate watched") == std::vector<double>{1, 2, 3});
  CHECK(read.counters.at("tasks waiting").back() == 0);
  CHECK(std::ranges::count_if(read.counters, [](const auto& each) {
          return each.first.starts_with("channel \"rack\"");
        }) == 1);
  CHECK(read.instants.contains("mark"));
  CHECK(std::ranges::count_if(read.arrows, [](const auto& arrow) {
          return arrow.first.ends_with(": running") && arrow.second.starts_with("\"dry\\x1b") &&
                 arrow.second.ends_with(": ready");
        }) >= 2);
}

TEST_CASE("the Perfetto export of a random program, whole or cut short, keeps to the format") {
  const auto seed = GENERATE(range<std::uint32_t>(1, 7));
  const std::string bytes =
      bytes_of([seed] { (void)random_program(seed).run(static_cast<int>(seed) * 2, seed); });
  for (const std::size_t size : {bytes.size(), bytes.size() * 2 / 3}) {
    const auto run = replay::recording::from_bytes(std::string_view(bytes).substr(0, size), "cut");
    CHECK(trace_events(exported(replay::export_perfetto, run)).names.size() ==
          3 + run.history().threads.size() + run.history().tasks.size());
  }
}

TEST_CASE("JSON Lines has a line about the trace, and then one for each step, in ASCII") {
  const auto run = kitchen_run();
  const std::string text = exported(replay::export_json_lines, run);
  CHECK(std::ranges::all_of(text, [](char letter) { return letter == '\n' || letter >= ' '; }));
  std::vector<json> lines;
  std::istringstream reader(text);
  for (std::string line; std::getline(reader, line);) lines.push_back(json::parse(line));

  REQUIRE(lines.size() == run.last_step() + 1);
  CHECK(lines[0].at("steps") == run.last_step());
  const replay::step_number step = run.history().marks.at(0).step;
  CHECK(lines[step].at("event") == "marked");
  CHECK(lines[step].at("step") == step);
  CHECK(lines[step].at("time_ns") == 3'000'000);
  CHECK(lines[step].at("fields").at("note") == "done");
  CHECK_CONTAINS(lines[step].at("fields").at("site"), "export_test.cpp:");
  CHECK_CONTAINS(lines[step].at("sentence"), "marks \"done\"");
}

}  // namespace orrery::testing
