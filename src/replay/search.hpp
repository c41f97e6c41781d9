// Finds the tasks, objects and sentences of a recording that contain some words.
//
// Telling the whole story of a long trace takes seconds, so the search is done a slice at a time.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "replay/recording.hpp"

namespace orrery::replay {

// Ignores the case of ASCII letters.
bool contains_in_either_case(std::string_view text, std::string_view words);

struct match {
  std::string text;
  step_number step = 0;
  task_id task{};      // set if the name of this task matched
  object_id object{};  // likewise
};

class search {
 public:
  // Ignores the case of ASCII letters. A number also finds the step of that number.
  search(const recording& run, std::string words);

  void read_on(step_number steps);

  [[nodiscard]] bool finished() const;
  [[nodiscard]] bool is_full() const { return matches_.size() >= most_matches; }
  [[nodiscard]] const std::vector<match>& matches() const { return matches_; }

 private:
  static constexpr std::size_t most_matches = 500;

  const recording* run_;
  std::string words_;
  cursor reader_;
  std::vector<match> matches_;
};

}  // namespace orrery::replay
