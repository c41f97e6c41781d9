// Be the scheduler: whenever several tasks of a live process are ready, the student picks one.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "panels/live_bar.hpp"
#include "teaching/page.hpp"

namespace orrery::visualizer {

class scheduler_game {
 public:
  // Call it after the session has settled. Lets the process run on to its next choice.
  void follow(session& shown, live_bar& live);

  // Among the tasks on offer, from 0.
  void pick(session& shown, live_bar& live, std::size_t index);

  [[nodiscard]] std::string summary() const;
  void draw(canvas& ui, session& shown, live_bar& live, rect box);

 private:
  struct ending {
    bool is_broken = false;
    std::string how;
    std::string schedule;  // as --schedule takes it; empty if the start was not seen
  };
  static ending ending_of(const replay::recording& run);
  void draw_ending(page& sheet, const ending& ended) const;

  bool has_begun_ = false;
  std::vector<task_id> on_offer_;
  std::vector<std::string> picks_;
  std::optional<ending> ending_;
  scroller scroll_;
};

}  // namespace orrery::visualizer
