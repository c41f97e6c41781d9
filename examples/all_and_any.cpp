// Waiting for every task, for the first while the rest run on, and for the first alone.
#include <orrery/orrery.hpp>

#include <chrono>
#include <string>
#include <utility>

using namespace std::chrono_literals;

orrery::task<std::string> fetch(std::string mirror, std::chrono::milliseconds delay) {
  co_await orrery::sleep_for(delay);
  orrery::print("  {} answers", mirror);
  co_return mirror;
}

orrery::task<> compare(orrery::scope& fetches) {
  const auto [left, right] = co_await orrery::when_all(fetch("far", 300ms), fetch("near", 100ms));
  orrery::print("when_all has {} and {}", left, right);

  auto any = co_await orrery::when_any(fetches, fetch("far", 300ms), fetch("near", 100ms));
  orrery::print("when_any has task {}, and the other runs on", any.index);
  auto loser = any.index == 0 ? any.loser<1>() : any.loser<0>();
  const std::string late = co_await std::move(loser);
  orrery::print("the loser gave {}", late);

  const auto first = co_await orrery::race(fetch("far", 300ms), fetch("near", 100ms));
  orrery::print("race has task {}, and the other is cancelled", first.index);
}

int main() {
  orrery::run(orrery::with_scope("fetches", compare));
}
