// What the story and the drains say of real programs.
#include <thread>

#include "replay/drains.hpp"
#include "support/providers.hpp"
#include "traces.hpp"

namespace orrery::testing {
namespace {

task<> brew(duration time) {
  co_await sleep_for(time);
}
constexpr int brew_waits_at = __LINE__ - 2;

task<> breakfast(scope& kitchen) {
  kitchen.spawn(brew(3s));
  kitchen.spawn(brew, 2s);
  co_await sleep_for(2500ms);
  kitchen.request_stop();
}
constexpr int breakfast_stops_at = __LINE__ - 2;

task<> save() {
  co_await sleep_for(2s);
}

task<> editor() {
  auto typed = co_await as_result(sleep_for(1h));
  co_await shield(save());
  typed.value();
}

task<> window(scope& inside) {
  inside.spawn(editor);
  inside.spawn("spinner", brew(1h));
  co_return;
}

task<> desktop(scope& inside) {
  inside.spawn("app", with_scope("window", window));
  co_await sleep_for(1s);
  inside.request_stop();
}

task<> peek(const int& /*borrowed*/) {
  co_await sleep_for(2s);
}

template <class Work>
std::string story_of_running(Work work) {
  return story_of(recording_of([&] { static_cast<void>(simulate(as_result(std::move(work)))); }));
}

}  // namespace

TEST_CASE("the story tells a drain from the request to the join, with source lines") {
  const std::string story =
      story_of(recording_of([] { simulate(with_scope("kitchen", breakfast)); }));
  std::size_t from = 0;
  for (const std::string& sentence : {
           fmt::format("breakfast asks scope \"kitchen\" to stop (story_test.cpp:{}). 1 task is "
                       "still inside.",
                       breakfast_stops_at),
           fmt::format("brew #3 is told to stop while it waits (story_test.cpp:{}) for a timer "
                       "(500 ms left).",
                       brew_waits_at),
           std::string("gives way, so brew #3 is ready."),
           fmt::format("`cancelled` is thrown in brew #3 (story_test.cpp:{}).", brew_waits_at),
           std::string("brew #3 has unwound, and ends as cancelled."),
           std::string("Every task in scope \"kitchen\" has ended, so it is joined."),
       }) {
    INFO(sentence << "\n\n" << story);
    from = story.find(sentence, from);
    REQUIRE(from != std::string::npos);
  }
}

TEST_CASE("a drain through nested scopes names who asked, whom it reached, and who held it up") {
  const replay::recording run = recording_of([] { simulate(with_scope("desktop", desktop)); });
  REQUIRE(run.history().drains.size() == 1);
  const replay::drain& drain = run.history().drains.front();
  CHECK(drain.title == "desktop #2 asks scope \"desktop\" to stop");
  const replay::waterfall fall = waterfall_of(run, drain);
  journal rows;
  for (const replay::drain_row& row : fall.rows) {
    rows.push_back(std::string(row.depth, ' ') + row.task->name +
                   (row.on_critical_path ? "!" : ""));
  }
  CHECK(rows == journal{"desktop", "app!", " editor!", "  save!", " spinner"});
  CHECK_CONTAINS(fall.verdict, "The drain took 2 s. save #");
  CHECK_CONTAINS(fall.verdict, "behind the shield of editor #");
}

TEST_CASE("a race, a timeout and a failure each begin one drain, and a when_any none") {
  journal log;
  const auto reasons_of = [](auto work) {
    const replay::recording run =
        recording_of([&] { static_cast<void>(simulate(as_result(std::move(work)))); });
    std::vector<stop_reason> reasons;
    for (const replay::drain& each : run.history().drains) {
      CHECK(each.ended != replay::never);
      reasons.push_back(each.reason);
    }
    return reasons;
  };
  CHECK(reasons_of(race(brew(1s), editor(), sleep_for(1h))) == std::vector{stop_reason::lost_race});
  CHECK(reasons_of(with_timeout(1s, with_scope(window))) == std::vector{stop_reason::timeout});
  CHECK(reasons_of(when_all(fail_after(1s, "boom"), brew(1h))) ==
        std::vector{stop_reason::failure});
  CHECK(reasons_of(with_scope([](scope& inside) -> task<> {
          co_await when_any(inside, brew(1s), brew(2s));
        })).empty());
}

TEST_CASE("the trace records each value that is dropped, and each later exception") {
  CHECK_CONTAINS(story_of_running(when_all(after(1s, 1), fail_after(2s, "boom"))),
                 "The value from after is dropped");
  CHECK_CONTAINS(story_of_running(with_scope([](scope& inside) -> task<> {
                   auto ignored = inside.spawn_future(after(1s, 1));
                   co_await ignored.wait();
                 })),
                 "The value from after is dropped");
  CHECK_CONTAINS(
      story_of_running(when_all(fail_after(1s, "first"), shield(fail_after(2s, "second")))),
      "kept only here: \"second\"");
  CHECK_CONTAINS(story_of_running(with_scope([](scope& inside) -> task<> {
                   inside.spawn(fail_after(1s, "first"));
                   co_await shield(fail_after(2s, "second"));
                 })),
                 "kept only here: \"second\"");

  const bool consumes = GENERATE(false, true);
  channel<int> inbox(1);
  const auto careless = [&]() -> task<> {
    co_await inbox.send(1);
    completion_set<1> set;
    auto received = set.start(inbox.receive());
    if (consumes) received.consume();
  };
  CHECK_CONTAINS(story_of_running(careless()), "The value from a receive is dropped");
}

TEST_CASE("a task of an async_scope that ran on after its lender had ended can be named") {
  const bool lender_waits = GENERATE(false, true);
  const replay::recording run = recording_of([&] {
    async_scope jobs;
    const auto lender = [&]() -> task<> {
      const int local = 1;
      jobs.spawn(peek(local));
      co_await sleep_for(lender_waits ? 3s : 1s);
    };
    simulate([&]() -> task<> {
      co_await lender().named("lender");
      co_await jobs.join();
    });
  });
  CHECK_CONTAINS(story_of(run), "peek borrows a local of lender");
  journal dangling;
  for (const auto& [id, life] : run.history().tasks) {
    if (life.outlived_lender != replay::never) dangling.push_back(life.name);
  }
  CHECK(dangling == (lender_waits ? journal{} : journal{"peek"}));
}

TEST_CASE(
    "sets, gates, hidden children, channels, locks and buffers each have a sentence, and need no "
    "helper task") {
  const replay::recording run = recording_of([] {
    buffer_pool pool("frames", 8, 1);
    channel<unique_buffer> queue("queue", 1);
    channel<int> loopback("loopback", 1);
    mutex door("door");
    semaphore seats("seats", 2);
    event bell("bell");
    const auto everything = [&]() -> task<> {
      completion_set<4> set("work");
      auto asked = set.start(exchange(loopback, loopback, 1));
      auto late = set.start(with_timeout(1s, bell.wait()));
      auto both = set.start(gate::successes(2, asked, late));
      co_await set.wait_all();
      asked.finish();
      const auto guard = co_await door.lock();
      co_await race(seats.acquire(), sleep_for(1s));
      co_await queue.send(co_await pool.acquire());
      bell.set();
    };
    simulate(everything().named("solo"));
  });
  CHECK(run.history().tasks.size() == 1);
  for (const auto& [id, life] : run.history().objects) {
    if (life.kind == replay::object_kind::set) CHECK(life.high_water == 4);
    if (life.kind == replay::object_kind::channel) CHECK(life.high_water == 1);
  }
  const std::string story = story_of(run);
  for (const char* part :
       {"solo starts an exchange in slot 0 of set \"work\"",
        "in slot 1 of set \"work\", as its hidden child",
        "It watches slots 0, 2, and opens when 2 of them have succeeded",
        "too few of its members can still succeed",
        "solo gets its batch from set \"work\": slots 0, 2, 3",
        "solo collects the exchange in slot 0", "solo now holds mutex \"door\"",
        "solo takes a permit from semaphore \"seats\", which has 1 left",
        "solo sends item #1 into channel \"queue\"",
        "Buffer 0 of pool \"frames\" now lies in channel \"queue\"", "solo sets event \"bell\""}) {
    CHECK_CONTAINS(story, part);
  }
}

TEST_CASE("the trace says when abandoning an operation blocks the thread") {
  CHECK_CONTAINS(story_of_running([]() -> task<> {
                   int memory = 0;
                   completion_set<1> set;
                   static_cast<void>(set.start(slow_write(memory)));
                   co_return;
                 }()),
                 "blocks the whole thread until the slow write in slot 0 lets go");
}

TEST_CASE("what a program says is kept, and stays text") {
  const replay::recording run = recording_of([] {
    simulate([]() -> task<> {
      watch("count", 1);
      mark("\x1b[2J{}%s\n\xff");
      co_await brew(1s).named("né\x07");
      watch("count", 2.5);
    });
  });
  const auto& counts = run.history().watches.at("count");
  REQUIRE(counts.size() == 2);
  CHECK(counts.back().text == "2.5");
  CHECK(run.time_at(counts.back().step) == 1s);
  CHECK_CONTAINS(story_of(run), "marks \"\\x1b[2J{}%s\\n\xef\xbf\xbd\"");
  CHECK_CONTAINS(story_of(run), "awaits né\\x07");
}

}  // namespace orrery::testing
