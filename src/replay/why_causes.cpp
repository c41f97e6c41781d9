// Walks back from a wake or a cancellation to what set it off. It reads only the history, so it
// takes no longer in a long run than in a short one.
#include <fmt/format.h>

#include "replay/names.hpp"
#include "replay/recording.hpp"
#include "replay/why.hpp"

namespace orrery::replay {
namespace {

// The task's last start or wake by that step. A yield is neither.
const task_span* last_wake(const task_life& life, step_number step) {
  constexpr std::size_t most_searched = 10'000;
  const task_span* const first = life.spans.data();
  const task_span* span = &life.span_at(step);
  for (std::size_t searched = 0; span != first; --span, ++searched) {
    if (searched == most_searched) return nullptr;
    if (span->state == task_state::ready && (span - 1)->state == task_state::waiting) break;
  }
  return span->begin <= step && span->woken_by.step != 0 ? span : nullptr;
}

// The stop request is, if it came after the last wake or broke into the wait before that.
bool is_latest_cause(const task_life& stopped, const task_span* wake) {
  if (wake == nullptr || stopped.told_to_stop > wake->begin) return true;
  if (wake == stopped.spans.data()) return false;
  const task_span& wait = *(wake - 1);
  return stopped.told_to_stop > wait.begin && !wait.shielded;
}

std::string doer_of(const recording& run, const cause& deed, std::string_view otherwise) {
  if (deed.task != task_id::none) return title_of(run, state{}, deed.task);
  const auto& threads = run.history().threads;
  const bool is_worker =
      deed.thread < threads.size() && threads[deed.thread].name.rfind("scheduler", 0) != 0;
  return is_worker ? threads[deed.thread].name : std::string(otherwise);
}

cause_link link_for(const recording& run, const task_life& life, const task_span& wake) {
  const std::string woken = title_of(run, state{}, life.id);
  const cause& deed = wake.woken_by;
  if (&wake == life.spans.data()) {
    return {deed.step, deed.task,
            fmt::format("{} starts {}{}.",
                        deed.task != task_id::none ? doer_of(run, deed, "") : "The program", woken,
                        at_place(run, life.started_at))};
  }
  const task_span& wait = *(&wake - 1);
  const std::string_view label = run.label(wait.waiting_for);
  const std::string place = at_place(run, wait.site);
  if (label == trace::labels::timer)
    return {deed.step, {}, fmt::format("The timer of {}{} fires.", woken, place)};
  const task_life* waker = run.history().find(deed.task);
  if (waker != nullptr && waker->ended == deed.step) {
    return {deed.step, deed.task,
            fmt::format("{} ends, which wakes {} from its {}{}.", doer_of(run, deed, ""), woken,
                        label, place)};
  }
  return {deed.step, deed.task,
          fmt::format("{} wakes {} from its {}{}.",
                      doer_of(run, deed, "A timer or the outside world"), woken, label, place)};
}

}  // namespace

std::vector<cause_link> causes_of(const recording& run, task_id task, step_number step,
                                  std::size_t most) {
  std::vector<cause_link> chain;
  while (chain.size() < most) {
    const task_life* life = run.history().find(task);
    const task_span* wake = life != nullptr ? last_wake(*life, step) : nullptr;
    if (life == nullptr) break;

    if (life->drain && life->told_to_stop <= step && is_latest_cause(*life, wake)) {
      const drain& stop = run.history().drains[*life->drain];
      chain.push_back(
          {life->told_to_stop, task,
           fmt::format("The request to stop reaches {}.", title_of(run, state{}, task))});
      chain.push_back({stop.asked.step, stop.asked.task,
                       fmt::format("{}{}.", stop.title, at_place(run, stop.site))});
    } else if (wake != nullptr) {
      chain.push_back(link_for(run, *life, *wake));
    } else {
      break;
    }
    task = chain.back().by;
    step = std::min(step, chain.back().step) - 1;
  }
  return chain;
}

}  // namespace orrery::replay
