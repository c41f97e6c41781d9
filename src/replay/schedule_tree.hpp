// Lists a program's schedules, those with the fewest departures from the usual order first.
//
// A schedule's children each add one departure after its last. Which there are is known only once
// it has been run, and each schedule is the child of exactly one other.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "orrery/trace/schedule.hpp"

namespace orrery::replay {

class schedule_tree {
 public:
  // It remembers no more than it takes to list that many.
  explicit schedule_tree(std::size_t most) : most_(most) {}

  // A schedule that was run, and how many tasks were ready at each of its choices.
  void add(const std::vector<trace::departure>& departures,
           const std::vector<std::uint32_t>& choices);

  [[nodiscard]] bool has_next() const { return !parents_.empty(); }
  std::vector<trace::departure> next();

  [[nodiscard]] bool is_too_large() const { return known_ > most_; }

  // Every schedule with fewer departures than this has been listed.
  [[nodiscard]] std::size_t complete_below() const;

 private:
  struct parent {
    std::vector<trace::departure> departures;
    std::vector<std::uint32_t> later_choices;
    std::size_t choice = 0;  // the next child's, among those
    std::uint32_t position = 1;
  };

  std::size_t most_;
  std::size_t known_ = 1;
  std::size_t forgotten_from_ = SIZE_MAX;  // the fewest departures of a child that was left out
  std::deque<parent> parents_;
};

}  // namespace orrery::replay
