#include "teaching/scheduler_game.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "orrery/trace/schedule.hpp"
#include "replay/findings.hpp"
#include "replay/names.hpp"
#include "replay/playback.hpp"
#include "teaching/quiz.hpp"

namespace orrery::visualizer {
namespace {

constexpr std::size_t most_on_offer = 50;

// The ready tasks of a scheduler that has a choice among them, the front one first. A task that is
// to run at once leaves no choice.
std::vector<task_id> choice_in(const replay::state& now) {
  const std::vector<const replay::task*> ready = now.ready_queue();
  for (const replay::thread& thread : now.threads) {
    std::vector<task_id> tasks;
    for (const replay::task* each : ready) {
      if (each->scheduler != thread.scheduler) continue;
      if (each->queue_position < 0) break;
      tasks.push_back(each->id);
    }
    if (tasks.size() > 1) return tasks;
  }
  return {};
}

std::string schedule_of(const replay::recording& run) {
  trace::schedule order;
  std::uint64_t choices = 0;
  replay::each_step(run, [&](const replay::state& before, const replay::event& step) {
    const auto* resumed = std::get_if<trace::task_resumed>(&step);
    const std::vector<task_id> among =
        resumed != nullptr ? choice_in(before) : std::vector<task_id>{};
    if (among.empty()) return;
    ++choices;
    const auto position = std::find(among.begin(), among.end(), resumed->task) - among.begin();
    if (position != 0) order.departures.push_back({choices, static_cast<std::uint64_t>(position)});
  });
  return to_string(order);
}

}  // namespace

scheduler_game::ending scheduler_game::ending_of(const replay::recording& run) {
  const replay::history& past = run.history();
  ending ended;
  if (!run.info().begins_late && past.gaps.empty()) ended.schedule = schedule_of(run);
  for (const auto& [id, life] : past.tasks) {
    if (life.role != replay::task_role::root || life.exception.empty()) continue;
    ended.is_broken = true;
    ended.how = fmt::format("{} failed at step {}: {}", life.name, life.ended,
                            replay::first_line_of(life.exception));
  }
  for (const replay::drain& each : past.drains) {
    if (each.reason != replay::stop_reason::deadlock) continue;
    ended.is_broken = true;
    ended.how = fmt::format("A deadlock: at step {} every task waits, and nothing can wake any.",
                            each.asked.step - 1);
  }
  if (ended.is_broken) return ended;
  const std::vector<replay::finding> found = replay::findings_of(run);
  ended.is_broken = !found.empty();
  ended.how = ended.is_broken
                  ? fmt::format("At step {}: {}", found.front().step, found.front().message)
                  : "No deadlock and no exception. But is its output right?";
  return ended;
}

void scheduler_game::follow(session& shown, live_bar& live) {
  on_offer_.clear();
  if (live.status().has_ended) {
    if (!ending_ && shown.is_at_end()) ending_ = ending_of(shown.run());
    return;
  }
  if (!shown.is_at_end()) return;
  const bool is_paused = live.status().is_paused;
  if (is_paused) on_offer_ = choice_in(shown.now());
  on_offer_.resize(std::min(on_offer_.size(), most_on_offer));
  const bool begins = !std::exchange(has_begun_, true);
  if (on_offer_.empty() && (is_paused || begins)) live.choose(shown, task_id::none);
}

void scheduler_game::pick(session& shown, live_bar& live, std::size_t index) {
  if (index >= on_offer_.size()) return;
  picks_.push_back(
      fmt::format("After step {}: {}", shown.step(), shown.title_of(on_offer_[index])));
  live.choose(shown, on_offer_[index]);
  on_offer_.clear();
}

std::string scheduler_game::summary() const {
  if (ending_) return ending_->is_broken ? "you broke it" : "it ran to its end";
  return on_offer_.empty() ? "scheduling" : fmt::format("choice {}", picks_.size() + 1);
}

void scheduler_game::draw_ending(page& sheet, const ending& ended) const {
  const theme& colours = sheet.ui.colours;
  sheet.aside(ended.is_broken ? "YOU BROKE IT" : "IT RAN TO ITS END", ended.how,
              ended.is_broken ? tone::failure : tone::running);
  sheet.gap(8);
  if (ended.schedule.empty()) return;
  sheet.prose(fmt::format("To get this run again, as a trace, give `orrery run` the option "
                          "`--schedule {}`",
                          ended.schedule),
              colours.text);
}

void scheduler_game::draw(canvas& ui, session& shown, live_bar& live, rect box) {
  std::optional<std::size_t> clicked;
  page::scrolled(ui, shown, scroll_, box, [&](page& sheet) {
    sheet.prose("Be the scheduler", ui.colours.text, face::heading);
    sheet.gap(4);
    sheet.prose("A right program is right in any order. Find an order that breaks this one.",
                ui.colours.muted);
    sheet.gap(10);
    if (ending_) {
      draw_ending(sheet, *ending_);
    } else if (on_offer_.empty()) {
      sheet.prose(shown.is_at_end() ? "It runs until several tasks are ready."
                                    : "This is the past. Press **End** to go on.",
                  ui.colours.text);
    } else {
      sheet.prose(
          fmt::format("{} are ready. Which runs?", replay::count_of(on_offer_.size(), "task")),
          ui.colours.text, face::strong);
      sheet.gap(5);
    }
    for (std::size_t index = 0; index < on_offer_.size(); ++index) {
      const std::string place =
          replay::at_place(shown.run(), shown.now().find(on_offer_[index])->site);
      if (draw_choice(sheet, index, shown.title_of(on_offer_[index]) + place, tone::neutral, true))
        clicked = index;
    }
    sheet.gap(12);
    if (!picks_.empty())
      ui.text(sheet.row(22), "YOUR CHOICES", face::small_strong, ui.colours.muted);
    for (const std::string& each : picks_) sheet.prose(each, ui.colours.text);
  });
  if (clicked) pick(shown, live, *clicked);
}

}  // namespace orrery::visualizer
