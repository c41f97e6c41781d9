// Predict: the replay stops at the end of a turn and asks what comes next.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "replay/prediction.hpp"
#include "teaching/quiz.hpp"

namespace orrery::visualizer {

class predictor {
 public:
  // Call it after the session has settled. Stops a replay that is playing at the next question.
  void follow(session& shown, bool was_playing);

  // Null unless the present step has a question.
  [[nodiscard]] const replay::question* question_at(step_number step) const;
  attempt& attempt_at(step_number step) { return attempts_[step]; }

  // To the next question, or to the end.
  void go_on(session& shown) const;

  [[nodiscard]] std::string summary(step_number step) const;
  void draw(canvas& ui, session& shown, rect box);

 private:
  [[nodiscard]] std::string score() const;

  std::optional<replay::prediction> next_;
  step_number searched_from_ = never;
  std::map<step_number, replay::question> asked_;
  std::map<step_number, attempt> attempts_;
  scroller scroll_;
};

}  // namespace orrery::visualizer
