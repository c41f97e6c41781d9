// A cut has the states of its range, and nothing else of the run.
#include "teach/cut.hpp"

#include "replay/snapshots.hpp"
#include "support/random_program.hpp"
#include "support/text.hpp"

namespace orrery::testing {
namespace {

// A cut does not keep what an operation had armed if it has been served since.
std::string comparable_state(replay::state now, bool with_times) {
  for (auto& [id, each] : now.operations) {
    each.armed = trace::source::none;
    if (!with_times) each.deadline.reset();
  }
  if (!with_times) now.time = {};
  std::string text = text_of(now);
  for (const auto& [id, each] : now.tasks) text += fmt::format(" {}{}", number(id), each.name);
  return text;
}

void check_cuts(const replay::recording& run, replay::step_number stride) {
  replay::cursor whole(run);
  for (replay::step_number first = 1; first <= run.last_step(); first += stride) {
    const replay::step_number last = std::min(first + 8, run.last_step());
    const teach::cut_trace made = teach::cut(run, first, last, {});
    const auto part = replay::recording::from_bytes(made.bytes, "cut");
    replay::cursor in_part(part);
    for (replay::step_number step = first; step <= last; ++step) {
      CAPTURE(first, step);
      whole.seek(step);
      in_part.seek(step - first + made.first);
      const bool is_exact = run.info().simulated;
      REQUIRE(comparable_state(in_part.state(), is_exact) ==
              comparable_state(whole.state(), is_exact));
      REQUIRE(std::chrono::abs(in_part.state().time - whole.state().time) < 1ms);
    }
  }
}

task<> confide(const char* secret) {
  print("{}", secret);
  watch(secret, 1);
  co_await sleep_for(1s);
}

task<> three_secrets() {
  co_await when_all(confide("EARLY").named("EARLY"));
  co_await when_all(confide("middle").named("middle"));
  co_await when_all(confide("LATE").named("LATE"));
}

task<> compute_elsewhere() {
  co_await sleep_for(2ms);
  co_await when_all(offload([] { return 1; }), offload([] { return 2; }), sleep_for(1ms));
}

}  // namespace

TEST_CASE("a cut from any step of a random program goes through the same states") {
  const std::uint32_t seed = GENERATE(range(1U, 9U));
  CAPTURE(seed);
  const auto run = recording_of([&] { (void)random_program(seed).run(5, std::nullopt); });
  check_cuts(run, run.last_step() / 25 + 1);
}

TEST_CASE("a cut keeps the order of threads, and the real clock") {
  check_cuts(recording_of([] { run(compute_elsewhere()); }), 1);
}

TEST_CASE("a cut holds no name, output or note from outside its range") {
  const auto run = recording_of([] { simulate(three_secrets()); });
  const auto& output = run.history().output;
  replay::lecture notes;
  for (const replay::text_entry& line : output) notes.notes[line.step].text = "on " + line.text;
  notes.notes[output[1].step].speaker =
      fmt::format("See steps 1 and {} in 2 s.", output[1].step + 2);
  const teach::cut_trace made = teach::cut(run, output[1].step, output[1].step + 3, notes);
  CHECK(made.bytes.find("EARLY") == std::string::npos);
  CHECK(made.bytes.find("LATE") == std::string::npos);

  const auto part = replay::recording::from_bytes(made.bytes, "cut");
  CHECK_THAT(story_of(part), has("middle prints \"middle\""));
  CHECK(part.time_at(made.first) == 1s);
  CHECK_FALSE(part.complete());
  REQUIRE(part.lecture().notes.size() == 1);
  CHECK(part.lecture().notes.at(made.first).text == "on middle");
  CHECK(part.lecture().notes.at(made.first).speaker == "See steps (cut away) and 4 in 2 s.");

  const auto all =
      replay::recording::from_bytes(teach::cut(run, 0, run.last_step(), notes).bytes, "");
  CHECK(story_of(all, true) == story_of(run, true));
  CHECK(all.lecture().notes == notes.notes);
  CHECK(all.complete());
}

}  // namespace orrery::testing
