// Pausing, stepping and breakpoints.
#include "orrery/trace/control.hpp"
#include "live/background.hpp"

namespace orrery::testing {
namespace {

using attach::verb;

task<> spin(std::atomic<int>& turns) {
  for (;;) {
    ++turns;
    co_await sleep_for(1ms);
  }
}

task<> churn(std::atomic<int>& turns) {
  for (;;) {
    ++turns;
    co_await yield();
  }
}

constexpr int mark_line = __LINE__ + 2;
task<> eventful() {
  mark("on the line");
  co_await yield();
  const result<> failure = co_await as_result(fail_after(0s, "boom"));
  co_await yield();
  {
    completion_set<2> pair("pair");
    auto one = pair.start(sleep_for(0s));
    co_await yield();
    auto two = pair.start(sleep_for(0s));
    co_await pair.wait_all();
  }
  co_await with_scope("doomed", [](scope& doomed) -> task<> {
    doomed.spawn(sleep_long());
    co_await yield();
    doomed.request_stop();
  });
  mark("the end");
}

// Gives the order, and the sentence of the step at which a breakpoint then pauses the process.
std::string stop_after(attach::link& viewer, verb action, trace::break_cause cause,
                       std::uint64_t number = 0) {
  viewer.order(action, number);
  await_pause(viewer);
  const sight seen(viewer);
  REQUIRE_FALSE(seen.run.info().breakpoints.empty());
  CHECK(seen.run.info().breakpoints.back().cause == cause);
  return seen.sentence_at(seen.run.info().breakpoints.back().step);
}

}  // namespace

TEST_CASE_METHOD(unwatched,
                 "attaching only watches: an order needs control, which one viewer has") {
  std::atomic<int> turns = 0;
  background host;
  host.start(spin(turns));
  own_viewer watcher;
  watcher.order(verb::pause);
  REQUIRE(eventually([&] { return watcher.state().has_ended; }));

  const own_viewer driver({.control = true});
  CHECK_CONTAINS(message_thrown_by<std::runtime_error>([] { own_viewer({.control = true}); }),
                 "another viewer has control");
  const int before = turns;
  CHECK(eventually([&] { return turns > before + 3; }));
}

TEST_CASE_METHOD(unwatched,
                 "a pause holds every scheduler, until the viewer resumes or goes away") {
  std::array<std::atomic<int>, 2> turns{};
  background one;
  background other;
  one.start(spin(turns[0]));
  other.start(spin(turns[1]));
  std::optional<own_viewer> viewer(std::in_place, attach::link_options{.control = true});
  for (const bool leaves : {false, true}) {
    viewer->order(verb::pause);
    await_pause(*viewer);
    const std::pair<int, int> held(turns[0], turns[1]);
    CHECK(sight(own_viewer()).now.tasks.size() == 2);  // a paused process still describes itself
    std::this_thread::sleep_for(30ms);
    CHECK(std::pair<int, int>(turns[0], turns[1]) == held);

    leaves ? viewer.reset() : viewer->order(verb::resume);
    CHECK(eventually([&] { return turns[0] > held.first && turns[1] > held.second; }));
  }
}

TEST_CASE_METHOD(unwatched, "a step is one turn, and the clock stands still between steps") {
  std::atomic<int> turns = 0;
  std::atomic<bool> has_timed_out = false;
  background host;
  own_viewer viewer({.control = true, .keep = 100'000});
  host.start(churn(turns));
  REQUIRE(eventually([&] { return turns > 0; }));
  viewer.order(verb::pause);
  await_pause(viewer);

  const time_point paused_at = now();
  const auto real_start = std::chrono::steady_clock::now();
  const time_point deadline = paused_at + 400ms;
  host.loop.post([&]() -> task<> {
    co_await sleep_until(deadline);
    has_timed_out = true;
  });
  std::this_thread::sleep_for(500ms);
  CHECK(now() == paused_at);

  const int before = turns;
  constexpr int steps = 8;
  for (int step = 0; step < steps; ++step) {
    const int last = turns;
    viewer.order(verb::step);
    await_pause(viewer);
    CHECK(turns - last <= 1);
  }
  CHECK(turns > before);
  CHECK(now() - paused_at <= std::chrono::steady_clock::now() - real_start - 500ms);
  CHECK((!has_timed_out || now() >= deadline));

  viewer.order(verb::resume);
  CHECK(eventually([&] { return has_timed_out.load(); }));
}

TEST_CASE_METHOD(unwatched,
                 "a breakpoint stops at a line, an exception, a full set or a cancellation") {
  background host;
  own_viewer viewer({.control = true});
  viewer.order(verb::pause);
  viewer.order(verb::break_at_line, mark_line, "live/control_test.cpp");
  viewer.order(verb::break_at_line, mark_line + 1, "test.cpp");  // only the end of a name
  viewer.order(verb::break_at_exception);
  viewer.order(verb::break_at_full_set);
  viewer.order(verb::break_at_cancellation);
  await_pause(viewer);
  host.start(eventful());

  using cause = trace::break_cause;
  CHECK_CONTAINS(stop_after(viewer, verb::resume, cause::line), "marks \"on the line\"");
  CHECK_CONTAINS(stop_after(viewer, verb::resume, cause::exception), "boom");
  CHECK_CONTAINS(stop_after(viewer, verb::resume, cause::full_set), "slot 1");
  CHECK_CONTAINS(stop_after(viewer, verb::resume, cause::cancellation), "scope \"doomed\" to stop");
  CHECK(sight(viewer).run.history().marks.size() == 1);

  viewer.order(verb::clear_breakpoints);
  viewer.order(verb::resume);
  sight_where(viewer, [](const sight& seen) { return seen.run.history().marks.size() == 2; });
}

TEST_CASE_METHOD(unwatched,
                 "the process runs to a task's next turn once, or stops at each of them") {
  std::atomic<int> turns = 0;
  std::atomic<int> noise = 0;
  background host;
  host.start(spin(turns));
  host.start(spin(noise).named("noise"));
  host.settle();
  own_viewer viewer({.control = true});
  viewer.order(verb::pause);
  await_pause(viewer);
  const auto id = static_cast<std::uint64_t>(sight(viewer).task("spin")->id);

  const int before = turns;
  CHECK_CONTAINS(stop_after(viewer, verb::run_to_task, trace::break_cause::task, id), "spin");
  CHECK(turns == before + 1);
  viewer.order(verb::break_at_task, id);
  for (const int more : {2, 3}) {
    stop_after(viewer, verb::resume, trace::break_cause::task);
    CHECK(turns == before + more);
  }
}

TEST_CASE_METHOD(unwatched, "a line that is reached just as its viewer leaves pauses nothing") {
  trace::control::release();
  CHECK(trace::control::consider({}, true, false) == trace::break_cause::none);
  CHECK_FALSE(trace::control::is_paused());
}

}  // namespace orrery::testing
