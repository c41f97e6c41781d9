// Where two runs part.
#include "replay/diff.hpp"

#include "explain/findings.hpp"

namespace orrery::testing {
namespace {

task<> brew_for(duration length, bool spills) {
  co_await sleep_for(length);
  (void)co_await offload([] { return 1; });
  if (spills) throw std::runtime_error("spilt");
}

replay::recording breakfast_with(duration tea, duration coffee, bool spills,
                                 const options& chosen = simulated) {
  return recording_of(program_of(
      [=](scope& kitchen) -> task<> {
        kitchen.spawn(brew_for(tea, false));
        kitchen.spawn(brew_for(coffee, spills));
        co_return;
      },
      chosen));
}

std::string sentence_at(const replay::recording& run, replay::step_number step) {
  replay::cursor at(run);
  at.seek(step);
  return at.sentence();
}

}  // namespace

TEST_CASE("runs that differ only in their timing are the same") {
  const auto first = breakfast_with(1s, 2s, false);
  const auto second = breakfast_with(3s, 1h, false);
  const auto found = difference_between(first, second);
  CHECK(!found.parting);
  CHECK(found.tasks.empty());
}

TEST_CASE("two tasks of one function are told apart by where they were spawned") {
  const auto first = breakfast_with(1s, 2s, false);
  const auto second = breakfast_with(2s, 1s, false);
  const auto found = difference_between(first, second);
  REQUIRE(found.parting);
  CHECK_CONTAINS(sentence_at(first, (*found.parting)[0]), "The timer of brew_for #3");
  CHECK_CONTAINS(sentence_at(second, (*found.parting)[1]), "The timer of brew_for #4");
  CHECK(found.tasks.empty());
}

TEST_CASE("a task that ends differently is matched with its counterpart") {
  const auto first = breakfast_with(1s, 2s, false);
  const auto second = breakfast_with(1s, 2s, true);
  const auto found = difference_between(first, second);
  REQUIRE(found.parting);
  CHECK_CONTAINS(sentence_at(second, (*found.parting)[1]), "An exception leaves");
  REQUIRE(found.tasks.size() == 2);  // and the root, which the exception goes up to
  CHECK(found.tasks[1].lives[0]->exception.empty());
  CHECK(found.tasks[1].lives[1]->exception == "spilt");
}

TEST_CASE("a run that only goes on for longer parts where the other ends") {
  const auto once = recording_of([] { simulate(sleep_for(1s)); });
  const auto nothing = recording_of([] {});
  const auto found = difference_between(nothing, once);
  REQUIRE(found.parting);
  CHECK((*found.parting)[0] == replay::never);
  CHECK((*found.parting)[1] != replay::never);
}

}  // namespace orrery::testing
