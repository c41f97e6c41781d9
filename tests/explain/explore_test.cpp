// The search among schedules, through the function that users call.
#include <set>

#include "explain/findings.hpp"
#include "replay/exploration.hpp"

namespace orrery::testing {
namespace {

task<> say_in_turns(char letter, int turns) {
  for (int turn = 0; turn < turns; ++turn) {
    if (turn > 0) co_await yield();
    print("{}", letter);
  }
}

// Fails if the reader looks between the writer's two stores, with many other tasks about.
void torn_read(int bystanders) {
  int half = 0;
  scheduler loop;
  const auto write = [](int& value) -> task<> {
    value = 1;
    co_await yield();
    value = 0;
  };
  const auto read = [](const int& value) -> task<> {
    if (value == 1) throw std::runtime_error("torn");
    co_return;
  };
  read(half).start(loop);
  for (int count = 0; count < bystanders; ++count) say_in_turns(char('a' + count), 3).start(loop);
  write(half).start(loop);
  loop.run();
}

// Stands in for a program, with a rule for failing that is known exactly.
class fails_on_two_departures final : public replay::explored_program {
 public:
  replay::trial run(const trace::schedule& order) override {
    replay::trial ran;
    ran.choices.assign(60, 2);
    ran.departures = order.departures;
    for (std::uint64_t choice = 1; order.by != trace::schedule::method::listed && choice <= 60;
         ++choice) {
      if ((order.seed * 2654435761U + choice * choice) % 3 != 0)
        ran.departures.push_back({choice, 1});
    }
    const auto departs_at = [&](std::uint64_t choice) {
      return std::ranges::count(ran.departures, choice, &trace::departure::choice) != 0;
    };
    if (departs_at(41) && departs_at(55)) ran.failure = "failed";
    return ran;
  }
};

}  // namespace

TEST_CASE("where there are few schedules, each is tried exactly once") {
  const exploration result = explore(
      [] { run(when_all(say_in_turns('a', 2), say_in_turns('b', 2), say_in_turns('c', 2))); });
  CHECK(result.is_exhaustive);
  CHECK(result.passed);
  CHECK(result.runs == 90);  // 6! / (2! 2! 2!)
  CHECK(result.outcomes.size() == 90);
  CHECK(result.outcomes[0].output == "a\nb\nc\na\nb\nc\n");
  CHECK(result.outcomes[0].schedule == "usual");
  CHECK_CONTAINS(result.report, "Tried all 90 schedules");
}

TEST_CASE("a search that is cut short does not claim to be exhaustive") {
  const auto program = [] { run(when_all(say_in_turns('a', 2), say_in_turns('b', 2))); };
  CHECK(explore(program, {.runs = 6}).is_exhaustive);
  CHECK(!explore(program, {.runs = 5}).is_exhaustive);
}

TEST_CASE("a failure among too many schedules comes with a short one, and its trace") {
  const temporary_folder folder;
  write_file(folder / "notes.txt", "mine");
  const exploration result =
      explore([] { torn_read(6); }, {.runs = 100, .trace_folder = folder.path()});
  CHECK(!result.is_exhaustive);
  CHECK(!result.passed);
  CHECK(!result.outcomes[0].failed());
  CHECK(result.outcomes[1].failure == "threw \"torn\"");
  CHECK(result.outcomes[1].departures == 1);
  CHECK_CONTAINS(result.report, "ORRERY_SCHEDULE=" + result.outcomes[1].schedule);
  CHECK_CONTAINS(story_of(replay::recording::open(folder / "outcome-2.orr")), "\"torn\"");

  (void)explore([] { torn_read(0); }, {.runs = 1, .trace_folder = folder.path()});
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 2);
  CHECK(read_file(folder / "notes.txt") == "mine");
}

TEST_CASE("a failing random schedule is shrunk to the departures that matter") {
  fails_on_two_departures program;
  const auto result =
      replay::explore(program, {.runs = 20, .strategy = replay::search_strategy::random});
  REQUIRE(result.outcomes.size() == 2);
  CHECK(result.outcomes[1].schedule == "41:1,55:1");
}

TEST_CASE("priorities find a bug that needs one task to run far ahead of another") {
  const exploration result = explore(
      [] {
        int progress = 0;
        const auto hurry = [](int& count) -> task<> {
          for (; count < 30; ++count) co_await yield();
        };
        const auto look = [](const int& count) -> task<> {
          if (count == 30) throw std::runtime_error("too late");
          co_return;
        };
        run(when_all(look(progress), hurry(progress), say_in_turns('a', 30)));
      },
      {.runs = 40});
  CHECK(!result.passed);
}

TEST_CASE("no schedule starves a task that another is spinning for") {
  const exploration result = explore(
      [] {
        bool is_set = false;
        const auto spin = [](const bool& flag) -> task<> {
          while (!flag) co_await yield();
        };
        const auto set = [](bool& flag) -> task<> {
          co_await yield();
          flag = true;
        };
        run(when_all(spin(is_set), spin(is_set), set(is_set)));
      },
      {.runs = 60});
  INFO(result.report);
  CHECK(result.passed);
}

TEST_CASE("a run that does not end is stopped, and fails") {
  const exploration result = explore(
      [] {
        run([]() -> task<> {
          while (true) co_await sleep_for(1s);
        });
      },
      {.timeout = 20ms});
  CHECK(result.runs == 1);
  CHECK(result.outcomes[0].failure == "had not ended after 20 ms");
  CHECK(!result.is_exhaustive);
}

TEST_CASE("a program that is not repeatable is said to be so, and its output is not compared") {
  int calls = 0;
  const exploration result = explore([&calls] {
    print("call {}", ++calls);
    run(when_all(say_in_turns('a', 1), say_in_turns('b', 1)));
  });
  CHECK(!result.is_repeatable);
  CHECK(!result.is_exhaustive);
  CHECK(result.outcomes.size() == 1);
  CHECK_CONTAINS(result.report, "not repeatable");
}

TEST_CASE("choices are counted through every run() of a program, and none is imposed afterwards") {
  const auto pair = [] { run(when_all(say_in_turns('a', 1), say_in_turns('b', 1))); };
  std::set<std::string> schedules;
  const exploration result = explore([&] {
    pair();
    pair();
  });
  for (const auto& each : result.outcomes) schedules.insert(each.schedule);
  CHECK(schedules == std::set<std::string>{"usual", "1:1", "2:1", "1:1,2:1"});
  CHECK(!recording_of([] { run(sleep_for(0s)); }).info().simulated);
}

TEST_CASE("explore refuses to run while the program is being recorded") {
  (void)bytes_of(
      [] { CHECK_CONTAINS(message_thrown_by([] { (void)explore([] {}); }), "recorded"); });
}

TEST_CASE("a schedule's text reads back as it was written, and nonsense is refused") {
  for (const char* text : {"usual", "2:1", "2:1,7:3", "random:9", "pct:1:2:30"})
    CHECK(to_string(trace::parse_schedule(text).value()) == text);
  for (const char* text : {"", "2", "0:1", "2:1,", "3:1,2:1", "2:-1", "usually", "pct:1", "2:1 "})
    CHECK(!trace::parse_schedule(text));
}

}  // namespace orrery::testing
