// A lesson's README, set beside the replay.
//
// A lesson may speak of several runs: with another seed, or after an edit. Its steps are links only
// in the sections whose quoted story is the story of this trace.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "teaching/page.hpp"

namespace orrery::visualizer {

class lesson_text {
 public:
  explicit lesson_text(const replay::recording& run);

  [[nodiscard]] bool empty() const { return blocks_.empty(); }
  void draw(canvas& ui, session& shown, rect box);

  struct block {
    enum class kind : std::uint8_t { title, heading, paragraph, item, code, story };

    kind is = kind::paragraph;
    std::string text;
    std::string language{};  // of code
    bool is_of_this_run = true;
  };

 private:
  std::vector<block> blocks_;
  scroller scroll_;
};

}  // namespace orrery::visualizer
