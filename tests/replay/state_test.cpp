// The replayed state is the runtime's own, however a step is reached.
#include <random>
#include <thread>

#include "replay/merge.hpp"
#include "snapshots.hpp"
#include "support/random_program.hpp"
#include "traces.hpp"

namespace orrery::testing {
namespace {

task<> chatter(channel<int>& pipe, int count, bool sends) {
  for (int i = 0; i < count; ++i) {
    if (sends) co_await pipe.send(i);
    if (!sends) co_await with_timeout(1h, pipe.receive());
    if (i % 7 == 0) co_await after(1ms, 0);
  }
}

void long_program() {
  channel<int> pipe(2);
  simulate(
      when_all(chatter(pipe, 1500, true), chatter(pipe, 1500, true), chatter(pipe, 3000, false)));
}

}  // namespace

TEST_CASE(
    "for random programs, the replayed state equals the runtime's own between any two "
    "resumptions") {
  int compared = 0;
  for (std::uint32_t seed = 0; seed < 150; ++seed) {
    INFO("seed " << seed);
    const random_program program(seed);
    const int cancel_at = seed % 3 == 0 ? -1 : static_cast<int>(seed % 23);
    const std::optional<std::uint64_t> schedule =
        seed % 2 == 0 ? std::nullopt : std::optional(seed);
    compared += compare_with_snapshots(bytes_of(
        [&] { static_cast<void>(program.run(cancel_at, schedule)); }, {.snapshot_spacing = 0}));
  }
  CHECK(compared > 2000);
}

TEST_CASE("jumping equals stepping, forwards and backwards") {
  const std::uint32_t seed = GENERATE(range(0U, 12U));
  const replay::recording run = recording_of([seed] {
    static_cast<void>(random_program(seed).run(static_cast<int>(seed) * 2, seed));
    if (seed == 0) long_program();  // long enough for many checkpoints
  });
  const auto view = [](const replay::cursor& at) {
    return at.sentence() + '\n' + text_of(at.state());
  };
  std::vector<std::string> stepped;
  replay::cursor stepper(run);
  for (replay::step_number step = 0; step <= run.last_step(); ++step) {
    stepper.seek(step);
    REQUIRE(stepper.state().time == run.time_at(step));
    REQUIRE_FALSE(stepper.sentence().empty());
    stepped.push_back(step < 500 || step % 61 == 0 || step % 4096 < 3 ? view(stepper) : "");
  }
  CHECK(stepper.state().tasks.empty());
  CHECK(stepper.state().operations.empty());
  CHECK(stepper.state().objects.empty());

  std::mt19937 random(seed);
  replay::cursor jumper(run);
  for (int jumps = 0; jumps < 40;) {
    const auto target = static_cast<replay::step_number>(random() % stepped.size());
    if (stepped[target].empty()) continue;
    ++jumps;
    for (const replay::step_number step : {target, target > 0 ? target - 1 : 0}) {
      jumper.seek(step);
      if (!stepped[step].empty()) REQUIRE(view(jumper) == stepped[step]);
    }
  }
}

TEST_CASE("with the simulated clock and a seed, a program gives the same events every time") {
  const auto program = [] { static_cast<void>(random_program(7).run(9, 3)); };
  CHECK(story_of(recording_of(program), true) == story_of(recording_of(program), true));
}

TEST_CASE("tracing does not change what a program does") {
  for (std::uint32_t seed = 0; seed < 30; ++seed) {
    const random_program program(seed);
    random_program::report traced;
    bytes_of([&] { traced = program.run(5, seed); });
    const random_program::report untraced = program.run(5, seed);
    REQUIRE(std::pair(traced.moments, traced.begun) == std::pair(untraced.moments, untraced.begun));
  }
}

TEST_CASE("several threads make one trace, in which every effect follows its cause") {
  const replay::recording run = recording_of([] {
    scheduler other({.name = "other"});
    async_scope jobs;
    shared_channel<int> pipe(1);
    const auto produce = [&]() -> task<> {
      for (int i = 0; i < 300; ++i) co_await pipe.send(co_await offload([i] { return i; }));
      pipe.close();
    };
    jobs.spawn_on(other, produce);
    const std::jthread runner([&] { other.run(); });
    orrery::run([&]() -> task<> {
      while (co_await pipe.next()) {
      }
      co_await jobs.join();
    });
  });
  REQUIRE(run.complete());
  replay::cursor at(run);
  for (replay::step_number step = 1; step <= run.last_step(); ++step) {
    at.seek(step);
    INFO(at.sentence());
    // Out of order, an event would name what is not there yet, or is no longer.
    REQUIRE(at.sentence().find("n operation") == std::string::npos);
    REQUIRE(at.sentence().find("has lost") == std::string::npos);
    for (const auto& [id, object] : at.state().objects) {
      if (object.kind == replay::object_kind::shared_channel) REQUIRE(object.level <= 2);
    }
  }
  CHECK(at.state().tasks.empty());
  CHECK(at.state().objects.empty());
  std::string lanes;
  for (const replay::thread_life& thread : run.history().threads) lanes += thread.name + '\n';
  CHECK_CONTAINS(lanes, "scheduler \"other\"");
  CHECK_CONTAINS(lanes, "pool worker 1");
}

TEST_CASE("a damaged chunk is a gap, after which a snapshot makes the state right again") {
  std::string bytes = bytes_of(long_program, {.snapshot_spacing = 4096});
  const replay::recording whole = replay::recording::from_bytes(bytes, "whole.orr");
  const std::string_view victim = replay::split_into_chunks(bytes, "whole.orr").chunks.at(3).events;
  bytes[static_cast<std::size_t>(victim.data() - bytes.data()) + victim.size() / 2] ^= 0x10;
  const replay::recording damaged = replay::recording::from_bytes(bytes, "damaged.orr");
  REQUIRE(damaged.history().gaps.size() == 1);
  CHECK_FALSE(damaged.complete());
  CHECK_CONTAINS(damaged.caveat(), "1 gap");

  replay::cursor after_gap(damaged);
  after_gap.seek(damaged.history().gaps.front());
  CHECK(after_gap.state().in_doubt());
  replay::cursor truth(whole);
  for (const replay::step_number from_end : {5000U, 1001U, 0U}) {
    after_gap.seek(damaged.last_step() - from_end);
    truth.seek(whole.last_step() - from_end);
    CHECK_FALSE(after_gap.state().in_doubt());
    CHECK(text_of(after_gap.state()) == text_of(truth.state()));
  }
}

}  // namespace orrery::testing
