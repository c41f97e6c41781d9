#include "replay/findings.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "replay/check.hpp"

namespace orrery::replay {

const finding_advice& advice_for(finding_kind kind) {
  static constexpr std::array<finding_advice, finding_kinds> all{{
      {"deadlock", "Deadlock", "09",
       "Take locks in one order everywhere, hold none while you wait for another task, and close a "
       "channel when its last item is sent."},
      {"blocked_scheduler", "Blocked scheduler", "04",
       "Hand slow or blocking calls to offload(), sleep with co_await orrery::sleep_for, or put "
       "co_await orrery::yield() into a long loop."},
      {"never_started", "Never started", "01",
       "Calling a task function only makes the task: co_await it, or spawn it."},
      {"dangling_borrow", "Dangling borrow", "05",
       "Pass the value itself, make it with scope.make<T>(...), or join the task before its lender "
       "ends."},
      {"unjoined_scope", "Unjoined scope", "05",
       "co_await scope.join() on every way out, that of an exception too, or use with_scope, which "
       "does it for you."},
      {"swallowed_cancellation", "Swallowed cancellation", "07",
       "Catch const std::exception& instead of everything, or throw `cancelled` again once you "
       "have cleaned up."},
      {"slow_drain", "Slow drain", "06",
       "Put a with_timeout inside the shield, and have offloaded work look at its stop token."},
      {"blocking_drain", "Blocking drain", "10",
       "co_await set.drain() before the operation is destroyed, on the way out of an exception "
       "too."},
      {"discarded_result", "Discarded result", "10",
       "Take the value with finish() or by awaiting the future. If it is not wanted, say so with "
       "consume()."},
      {"slot_leak", "Slot leak", "10",
       "Call finish() or consume() on every operation that has ended: nothing else frees its "
       "slot."},
      {"lost_error", "Lost error", "05",
       "Catch the exception inside the task, await its future, or collect it with finish() or "
       "as_result()."},
  }};
  return all[static_cast<std::size_t>(kind)];
}

void finding_list::add(finding found) {
  const site* where = run_->find(found.site);
  const std::string place =
      where != nullptr ? where->file + ':' + std::to_string(where->line) : std::string();
  const auto [at, is_new] = by_place_.try_emplace({found.kind, place}, found);
  if (is_new) return;
  found.count = ++at->second.count;
  if (found.step < at->second.step) at->second = std::move(found);
}

std::vector<finding> finding_list::in_order() const {
  std::vector<finding> all;
  all.reserve(by_place_.size());
  for (const auto& [place, found] : by_place_) all.push_back(found);
  std::sort(all.begin(), all.end(), [](const finding& a, const finding& b) {
    return std::pair(a.step, a.kind) < std::pair(b.step, b.kind);
  });
  return all;
}

finder::finder(const recording& run, finding_limits limits)
    : run_(&run), limits_(limits), playback_(run), found_(run) {
  begin_afresh();
}

finder::~finder() = default;

void finder::begin_afresh() {
  checks_.clear();
  checks_.push_back(check_deadlocks(*run_));
  checks_.push_back(check_turns(*run_));
  checks_.push_back(check_lifetimes(*run_));
  checks_.push_back(check_cancellations(*run_, limits_.slow_drain));
  checks_.push_back(check_drops(*run_));
  checks_.push_back(check_slots(*run_));
}

bool finder::read(std::size_t most_events) {
  const auto see = [this](const state& before, const event& next, bool is_step) {
    // What would have cleared a suspect may be among the events that were lost.
    if (is_one_of<trace::gap>(next)) begin_afresh();
    if (!is_step &&
        !is_one_of<trace::turn_dragged, trace::process_stalled, trace::cancellation_kept>(next))
      return;
    if (before.threads.empty() || before.threads[before.acting_thread].in_doubt) return;
    for (const auto& each : checks_) each->see(before, next, found_);
  };
  for (; most_events > 0 && !playback_.at_end(); --most_events) playback_.advance(see);
  return playback_.at_end();
}

std::vector<finding> finder::findings() const {
  finding_list all = found_;
  if (!playback_.now().in_doubt()) {
    for (const auto& each : checks_) each->conclude(playback_.now(), all);
  }
  std::vector<finding> sorted = all.in_order();
  // A scheduler that was stuck before the recording began has left no steps to check.
  const bool is_told = std::any_of(sorted.begin(), sorted.end(), [this](const finding& each) {
    const task* holder = playback_.now().find(each.task);
    return each.kind == finding_kind::blocked_scheduler && holder != nullptr &&
           holder->state == task_state::running;
  });
  for (const stuck_scheduler& stuck : run_->info().stuck) {
    if (!is_told)
      sorted.push_back(
          {finding_kind::blocked_scheduler, run_->last_step(), {}, {}, describe(stuck)});
  }
  return sorted;
}

std::vector<finding> findings_of(const recording& run, finding_limits limits) {
  finder search(run, limits);
  search.read(std::numeric_limits<std::size_t>::max());
  return search.findings();
}

}  // namespace orrery::replay
