// The provider that lesson 15 writes gets everything that the library's own have.
#include <orrery/orrery.hpp>

#include <algorithm>
#include <chrono>
#include <string>
#include <system_error>
#include <utility>

#include "15-write-your-own-operation/thermometer.hpp"
#include "replay/recording.hpp"
#include "support/catch.hpp"
#include "support/programs.hpp"
#include "tutorials/readme.hpp"

using namespace std::chrono_literals;

namespace orrery::testing {
namespace {

// 100 degrees after one second, 200 after two, and 300 after three.
task<> heat(thermometer& oven) {
  for (int degrees = 100; degrees <= 300; degrees += 100) {
    co_await sleep_for(1s);
    oven.set(degrees);
  }
}

void while_heating(task<> (*use)(thermometer&)) {
  thermometer oven;
  run(when_all(heat(oven), use(oven)), {.clock = clock::simulated});
}

auto seconds_passed() {
  return now().time_since_epoch() / 1s;
}

// Waits for one temperature, and then for 50 degrees more than it found.
class two_stages final : public composite<int> {
 public:
  two_stages(thermometer& oven, int first) : oven_(&oven), first_(first) {}

  [[nodiscard]] const char* label() const noexcept override { return "two stages"; }

 private:
  void advance(wake why) override {
    if (why == wake::start) {
      continue_after(stage_, oven_->reaches(first_));
    } else if (!std::exchange(is_second_, true)) {
      continue_after(stage_, oven_->reaches(stage_.finish() + 50));
    } else {
      succeed(stage_.finish());
    }
  }

  thermometer* oven_;
  int first_;
  bool is_second_ = false;
  child<thermometer::warm_up> stage_;
};

}  // namespace

TEST_CASE("the lesson's provider is under 60 lines") {
  const auto file = source_folder() / "tutorials/15-write-your-own-operation/thermometer.hpp";
  CHECK(split_lines(read_file(file)).size() < 60);
}

TEST_CASE("the lesson's provider can be awaited") {
  while_heating([](thermometer& oven) -> task<> {
    const int cold = co_await oven.reaches(0);
    CHECK(cold == 20);
    const int hot = co_await oven.reaches(150);
    CHECK(hot == 200);
    CHECK(seconds_passed() == 2);
  });
}

TEST_CASE("the lesson's provider can be started, and cancelled, in a set") {
  while_heating([](thermometer& oven) -> task<> {
    completion_set<2> set;
    auto hot = set.start(oven.reaches(250));
    auto warm = set.start(oven.reaches(50));
    const batch ended = co_await set.wait_some();
    CHECK(ended.size() == 1);
    CHECK(warm.finish() == 100);
    CHECK(hot.is_active());
    hot.cancel();
    CHECK(hot.outcome() == outcome::cancelled);
  });
}

TEST_CASE("the lesson's provider can be a member of a gate") {
  while_heating([](thermometer& oven) -> task<> {
    completion_set<4> set;
    auto low = set.start(oven.reaches(100));
    auto high = set.start(oven.reaches(300));
    auto middle = set.start(oven.reaches(200));
    auto two = set.start(gate::successes(2, low, high, middle));
    while (two.is_active()) co_await set.wait_some();
    const batch members = two.finish();
    CHECK(seconds_passed() == 2);
    CHECK(members.contains(low));
    CHECK(members.contains(middle));
    CHECK(high.is_active());
  });
}

TEST_CASE("the lesson's provider can be given a timeout") {
  while_heating([](thermometer& oven) -> task<> {
    const auto late = co_await as_result(with_timeout(1500ms, oven.reaches(200)));
    CHECK(late.error() == std::errc::timed_out);
    const int in_time = co_await with_timeout(1s, oven.reaches(200));
    CHECK(in_time == 200);
  });
}

TEST_CASE("the lesson's provider can be a hidden child") {
  while_heating([](thermometer& oven) -> task<> {
    completion_set<2> set;
    auto both = set.start(two_stages(oven, 150));
    CHECK(set.size() == 2);
    CHECK(set.active() == 1);
    const batch ended = co_await set.wait_some();
    CHECK(ended.size() == 1);
    CHECK(both.finish() == 300);
    CHECK(set.empty());
  });
}

TEST_CASE("the lesson's provider shows in the replayed state, with its label and its line") {
  const temporary_folder folder;
  const std::string trace = folder / "run.orr";
  const std::string program = build_folder() / "tests/lesson_15-write-your-own-operation";
  REQUIRE(run_program({.arguments = {program}, .environment = {{"ORRERY_TRACE", trace}}})
              .exit.succeeded());

  const auto recorded = replay::recording::open(trace);
  replay::cursor reader(recorded);
  reader.seek(recorded.step_at(1500ms));
  const auto& operations = reader.state().operations;
  const auto found = std::ranges::find_if(
      operations, [&](const auto& each) { return recorded.label(each.second.label) == "warm-up"; });
  REQUIRE(found != operations.end());

  const replay::operation& warm_up = found->second;
  CHECK(warm_up.armed == trace::source::queue);
  CHECK(reader.state().tasks.at(warm_up.owner).waiting_on == warm_up.id);
  const auto source =
      read_file(source_folder() / "tutorials/15-write-your-own-operation/lesson.cpp");
  const auto line = split_lines(source).at(recorded.find(warm_up.site)->line - 1);
  CHECK(line.ends_with("oven.reaches(120);"));
}

}  // namespace orrery::testing
