// blocked_scheduler and blocking_drain: a task keeps the thread from all the others.
//
// Whether a long turn is the task's own doing is for the runtime's watchdog to say. This adds where
// in the turn the time went.
#include <fmt/format.h>

#include <optional>

#include "replay/check.hpp"
#include "replay/story.hpp"

namespace orrery::replay {
namespace {

class turn_check final : public check {
 public:
  using check::check;

  void see(const state& before, const event& next, finding_list& found) override {
    if (const auto* dragged = std::get_if<trace::turn_dragged>(&next)) {
      for (turn& each : turns_) {
        if (each.task == dragged->task) each.dragged = *dragged;
      }
      return;
    }
    turn& latest = of_acting_thread(before, turns_);
    const run_time time = before.threads[before.acting_thread].real_time;
    if (const auto* resumed = std::get_if<trace::task_resumed>(&next)) {
      report(before, latest, found);
      const task* runner = before.find(resumed->task);
      latest = {};
      latest.task = resumed->task;
      latest.began = latest.last_time = time;
      latest.last_site = runner != nullptr ? runner->site : site_id::none;
      latest.last_step = before.step + 1;
    } else if (before.acting_task() != nullptr) {
      follow(before, next, time, latest);
    }
    if (const auto* blocked = std::get_if<trace::drain_blocked>(&next)) {
      latest.drained = true;
      report_drain(before, *blocked, found);
    }
  }

  void conclude(const state& end, finding_list& found) const override {
    for (const turn& each : turns_) report(end, each, found);
  }

 private:
  struct turn {
    task_id task{};
    run_time began{};
    std::optional<trace::turn_dragged> dragged;
    bool drained = false;
    bool has_ended = false;

    // Where it was when the clock was last read.
    run_time last_time{};
    site_id last_site{};
    step_number last_step = 0;

    // The longest stretch between two readings.
    run_time longest{};
    site_id from{};
    site_id to{};
    step_number step = 0;
  };

  static void follow(const state& before, const event& next, run_time time, turn& latest) {
    const bool ends = is_one_of<trace::task_ended>(next);
    latest.has_ended = ends || is_one_of<trace::task_waits, trace::task_yielded>(next);
    if (time == latest.last_time) return;
    const site_id site = ends ? site_id::none : site_of(before, next);
    if (time - latest.last_time > latest.longest) {
      latest.longest = time - latest.last_time;
      latest.from = latest.last_site;
      latest.to = site;
      latest.step = before.step + 1;
    }
    latest.last_time = time;
    latest.last_site = site;
    latest.last_step = before.step + 1;
  }

  void report(const state& now, const turn& long_turn, finding_list& found) const {
    if (!long_turn.dragged || long_turn.drained) return;
    const run_time computing = as_run_time(long_turn.dragged->computing);
    const run_time asleep = as_run_time(long_turn.dragged->asleep);
    const std::string_view doing = computing > asleep ? "computing" : "in a call that blocks";
    const run_time seen = std::max(computing, asleep);
    finding blocked{
        finding_kind::blocked_scheduler, long_turn.step, long_turn.task, long_turn.from, {}};
    const std::string task = who(now, long_turn.task);
    if (!long_turn.has_ended) {
      blocked.step = long_turn.last_step;
      blocked.site = long_turn.last_site;
      blocked.message = fmt::format(
          "{} has held the thread for over {}, {}, and has not let go. It was last seen at {}.",
          task, format_duration(seen), doing, place_of(run_, blocked.site));
    } else {
      // The watchdog misses a little at both ends. Much more than that was not the task's doing.
      const run_time length = long_turn.last_time - long_turn.began;
      const std::string from = place_of(run_, long_turn.from);
      const std::string to = place_of(run_, long_turn.to);
      blocked.message = fmt::format(
          "{} holds the thread for {}, {}, {}. No other task can run meanwhile.", task,
          length / 2 <= seen ? format_duration(length) : "over " + format_duration(seen), doing,
          to.empty() || to == from ? "after " + from : fmt::format("between {} and {}", from, to));
    }
    found.add(std::move(blocked));
  }

  void report_drain(const state& now, const trace::drain_blocked& e, finding_list& found) const {
    const operation* op = now.find(e.operation);
    if (op == nullptr) return;
    found.add({finding_kind::blocking_drain, now.step + 1, actor_of(now), op->site,
               fmt::format("{} destroys {}{} that can't give way at once, so the destructor blocks "
                           "the whole thread until it has.",
                           who(now, actor_of(now)), with_article(short_name_of(run_, now, *op)),
                           at(op->site))});
  }

  std::vector<turn> turns_;  // the latest of each thread
};

}  // namespace

std::unique_ptr<check> check_turns(const recording& run) {
  return std::make_unique<turn_check>(run);
}

}  // namespace orrery::replay
