#include "replay/indexer.hpp"

#include <algorithm>

#include "replay/handle.hpp"
#include "replay/names.hpp"
#include "replay/story.hpp"

namespace orrery::replay {
namespace {

// A jump copies one checkpoint and replays from there. Spacing them by their weight keeps the
// copies to a fixed share of the recording's time and memory, however many tasks are alive.
constexpr std::size_t min_checkpoint_spacing = 4096;
constexpr std::size_t steps_for_each_thing_copied = 64;

// The task that this event puts to use, if it does.
task_id task_used_by(const event& next) {
  task_id used{};
  handle(
      next, [&](const trace::task_started& e) { used = e.task; },
      [&](const trace::task_sent& e) { used = e.task; },
      [&](const trace::child_awaited& e) { used = e.child; });
  return used;
}

}  // namespace

indexer::indexer(recording& built)
    : run_(&built), history_(built, built.history_), drains_(built, built.history_) {
  built.checkpoints_.push_back(end_);
  built.times_.emplace_back();
  built.notable_.push_back(true);
}

void indexer::add(const event& next) {
  if (keep_aside(next) || end_.model.ignores(next)) return;
  log(next);
  if (end_.model.is_step(next)) {
    add_step(next);
    return;
  }
  const state& now = end_.model.now();
  const auto* ended = std::get_if<trace::snapshot_ended>(&next);
  const bool restored = ended != nullptr && end_.model.is_restoring();
  if (restored && !now.threads[now.acting_thread].in_doubt) run_->info_.begins_late = true;
  if (restored && run_->history_.tasks.empty()) run_->info_.simulated = end_.model.is_simulated();
  end_.model.apply(next);
  run_->info_.last_time = now.time;
  if (!restored) return;
  // What the snapshot told must be seen at some step, even if nothing else ever happens.
  add(trace::state_learned{ended->scheduler});
  history_.catch_up(now);
}

// Keeps what holds for the whole run. Returns true if the model has no use for the event.
bool indexer::keep_aside(const event& next) {
  trace_info& info = run_->info_;
  handle(
      next,
      [&](const trace::site_defined& e) {
        run_->sites_[e.site] = {std::string(e.file), e.line, std::string(e.function)};
      },
      [&](const trace::label_defined& e) { run_->labels_[e.label] = printable(e.name); },
      [&](const trace::source_file& e) { run_->sources_[std::string(e.path)] = e.contents; },
      [&](const trace::recording_ended& e) { info.ending = e.why; },
      [&](const trace::program_exited& e) { info.exit = e; },
      [&](const trace::scheduler_stuck& e) {
        constexpr trace::number longest = 1'000'000'000;
        const std::string_view file = e.file.substr(e.file.rfind('/') + 1);
        info.stuck.push_back({printable(e.scheduler), printable(e.function),
                              e.line != 0 ? printable(file) + ':' + std::to_string(e.line) : "",
                              std::chrono::seconds(std::min(e.seconds, longest))});
      },
      [&](const trace::breakpoint_hit& e) {
        info.breakpoints.push_back({run_->last_step(), e.cause});
      },
      [&](const trace::scheduler_started& e) {
        if (run_->history_.tasks.empty()) info.simulated = e.simulated;
        if (e.seeded && !info.seed) info.seed = e.seed;
      });
  return is_one_of<trace::site_defined, trace::label_defined, trace::source_file,
                   trace::recording_ended, trace::program_exited, trace::scheduler_stuck,
                   trace::breakpoint_hit>(next);
}

void indexer::add_step(const event& next) {
  const state& now = end_.model.now();
  const step_number step = now.step + 1;

  // `spawn(f())` and `co_await f()` are one act to the reader, so the call itself is small print.
  const task* used = now.find(task_used_by(next));
  if (used != nullptr && used->since == last_notable_ && used->since != 0 &&
      used->state == task_state::created && used->scheduler == object_id::none) {
    run_->notable_[last_notable_] = false;
  }
  run_->notable_.push_back(is_notable(*run_, now, next));
  if (run_->notable_.back()) last_notable_ = step;

  drains_.before(now, next);
  history_.before(now, next);
  end_.model.apply(next);
  history_.after(now, next);

  run_->info_.last_time = now.time;
  if (now.time != run_->times_.back().time) run_->times_.push_back({step, now.time});
  const std::size_t spacing =
      std::max(min_checkpoint_spacing, steps_for_each_thing_copied * end_.model.weight());
  if (step - run_->checkpoints_.back().model.now().step >= spacing) {
    run_->checkpoints_.push_back(end_);
  }
}

void indexer::log(const event& next) {
  append_event(next, run_->log_, end_.recent);
  end_.offset = run_->log_.size();
}

}  // namespace orrery::replay
