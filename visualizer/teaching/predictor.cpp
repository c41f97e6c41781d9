#include "teaching/predictor.hpp"

#include <fmt/format.h>

#include "replay/lookup.hpp"

namespace orrery::visualizer {

void predictor::follow(session& shown, bool was_playing) {
  if (was_playing && next_ && searched_from_ < next_->step && next_->step <= shown.step()) {
    shown.go_to(next_->step);
    shown.settle(0);
  }
  const step_number step = shown.step();
  const bool still_holds =
      step == searched_from_ || (next_ && searched_from_ <= step && step <= next_->step);
  if (!still_holds) next_ = replay::next_prediction(shown.run(), step);
  searched_from_ = step;
  if (next_ && next_->step == step) asked_.emplace(step, next_->asks);
}

const replay::question* predictor::question_at(step_number step) const {
  return replay::lookup(asked_, step);
}

void predictor::go_on(session& shown) const {
  const auto following = replay::next_prediction(shown.run(), shown.step() + 1);
  shown.go_to(following ? following->step : never);
}

std::string predictor::score() const {
  std::size_t tried = 0;
  std::size_t right = 0;
  for (const auto& [step, each] : attempts_) {
    if (!each.picked) continue;
    ++tried;
    if (each.picked == asked_.at(step).answer) ++right;
  }
  return tried == 0 ? "" : fmt::format("{} of {} right", right, tried);
}

std::string predictor::summary(step_number step) const {
  std::string text = "predicting";
  if (const replay::question* asked = question_at(step)) {
    const attempt* tried = replay::lookup(attempts_, step);
    text += fmt::format(" · {}", verdict_of(*asked, tried != nullptr ? *tried : attempt{}));
  }
  return score().empty() ? text : text + " · " + score();
}

void predictor::draw(canvas& ui, session& shown, rect box) {
  rect footer = box.cut_bottom(34);
  footer.cut_right(4);
  if (!shown.is_at_end() && text_button(ui, footer, "next question", "Page Down")) go_on(shown);
  ui.text(footer, score(), face::strong, ui.colours[tone::accent].ink);
  page::scrolled(ui, shown, scroll_, box, [&](page& sheet) {
    // The answer stays up while the student follows its links.
    const auto after = asked_.upper_bound(shown.step());
    if (after == asked_.begin()) {
      sheet.prose("Predict", ui.colours.text, face::heading);
      sheet.gap(6);
      sheet.prose(
          "The replay stops at the end of a turn, and asks which task runs next, or what will wake "
          "the one that has paused.\nPress **Space** to play up to a question, or **Page Down** to "
          "jump to it. Answer with a number key, or a click.\nThe timeline is hidden meanwhile, "
          "since it shows the future.",
          ui.colours.text);
      return;
    }
    const auto& [step, asked] = *std::prev(after);
    sheet.prose(fmt::format("At step {}", step), ui.colours.muted, face::small);
    sheet.gap(4);
    draw_question(sheet, asked, attempts_[step], false);
  });
}

}  // namespace orrery::visualizer
