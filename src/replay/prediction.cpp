#include "replay/prediction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "replay/names.hpp"
#include "replay/recording.hpp"

namespace orrery::replay {
namespace {

constexpr std::size_t most_tasks_offered = 4;

// A run with nothing to ask about would otherwise be searched to its end between two frames.
constexpr step_number furthest_search = 20'000;

std::string told_at(const recording& run, step_number step) {
  cursor there(run);
  there.seek(step);
  return fmt::format("At step {}: {}", step, there.sentence());
}

// The started tasks, oldest first, of which the right one is sure to be one.
void offer_tasks(const recording& run, const state& now, task_id right, task_id left_out,
                 std::size_t most, question& asked) {
  std::size_t wrong_ones = most - (right != task_id::none ? 1 : 0);
  for (const auto& [id, each] : now.tasks) {
    if (id != right && (id == left_out || each.state == task_state::created || wrong_ones == 0))
      continue;
    if (id == right) asked.answer = asked.choices.size();
    if (id != right) --wrong_ones;
    asked.choices.push_back(title_of(run, now, id));
  }
}

// The span in which the task is next ready, if that is in the trace.
const task_span* waking_of(const task_life& life, step_number after) {
  const auto next =
      std::partition_point(life.spans.begin(), life.spans.end(),
                           [&](const task_span& span) { return span.begin <= after; });
  return next != life.spans.end() && next->state == task_state::ready ? &*next : nullptr;
}

question what_wakes(const recording& run, const state& now, const task& waiter) {
  const task_life* life = run.history().find(waiter.id);
  const task_span* woken = life != nullptr ? waking_of(*life, now.step) : nullptr;
  const operation* awaited = now.find(waiter.waiting_on);
  if (woken == nullptr || awaited == nullptr) return {};
  const bool is_stopped = life->told_to_stop > now.step && life->told_to_stop < woken->begin &&
                          life->gave_way <= woken->begin;
  // That a timer wakes a task which waits for a timer is no question.
  if (!is_stopped && awaited->children.empty() && awaited->deadline) return {};

  question asked;
  asked.prompt = fmt::format("{} waits for {}. What will wake it?", title_of(run, now, waiter.id),
                             waiting_for(run, now, waiter));
  const task_id waker = is_stopped ? task_id::none : woken->woken_by.task;
  offer_tasks(run, now, waker, waiter.id, most_tasks_offered - 1, asked);
  if (waker != task_id::none && !asked.answer) return {};  // by a task that does not exist yet
  if (!asked.answer) asked.answer = asked.choices.size() + (is_stopped ? 1 : 0);
  asked.choices.emplace_back("a timer, or the world outside");
  asked.choices.emplace_back("a request to stop");
  const step_number cause = is_stopped ? life->told_to_stop : woken->woken_by.step;
  if (cause > now.step && cause < woken->begin) asked.why = told_at(run, cause) + '\n';
  asked.why += told_at(run, woken->begin);
  return asked;
}

question who_runs(const recording& run, const state& now, const work_span& turn) {
  const task* runner = now.find(turn.task);
  const task_life* life = run.history().find(turn.task);
  // One that is to run at once is part of the turn that has just ended.
  if (runner == nullptr || life == nullptr ||
      (runner->state == task_state::ready && runner->queue_position < 0)) {
    return {};
  }
  question asked;
  asked.prompt = "Which task runs next?";
  offer_tasks(run, now, turn.task, {}, most_tasks_offered, asked);
  if (asked.choices.size() < 2) return {};

  cursor just_before(run);
  just_before.seek(turn.begin - 1);
  std::vector<const task*> queue = just_before.state().ready_queue();
  queue.erase(
      std::remove_if(queue.begin(), queue.end(),
                     [&](const task* each) { return each->scheduler != runner->scheduler; }),
      queue.end());
  const char* reason =
      queue.size() < 2 ? "no other task is ready"
      : queue.front()->id == turn.task
          ? "it is at the front of the ready queue"
          : "this run picks among the ready tasks, and does not take the front one";
  asked.why = fmt::format("{}\nIt runs at step {}, when {}.",
                          told_at(run, life->span_at(turn.begin - 1).begin), turn.begin, reason);
  return asked;
}

question question_at(const recording& run, const state& now) {
  const auto& turns = run.history().threads[now.acting_thread].spans;
  const auto next = std::partition_point(
      turns.begin(), turns.end(), [&](const work_span& each) { return each.begin <= now.step; });
  if (next == turns.begin() || std::prev(next)->end != now.step || now.in_doubt() ||
      now.threads[now.acting_thread].scheduler == object_id::none) {
    return {};
  }
  const task* paused = now.find(std::prev(next)->task);
  question asked;
  if (paused != nullptr && paused->state == task_state::waiting)
    asked = what_wakes(run, now, *paused);
  return asked.prompt.empty() && next != turns.end() ? who_runs(run, now, *next) : asked;
}

}  // namespace

std::optional<prediction> next_prediction(const recording& run, step_number from) {
  cursor reader(run);
  for (step_number step = std::max<step_number>(from, 1);
       step <= run.last_step() && step - from < furthest_search; ++step) {
    if (!run.is_notable(step)) continue;
    reader.seek(step);
    question asked = question_at(run, reader.state());
    if (!asked.prompt.empty()) return prediction{step, std::move(asked)};
  }
  return std::nullopt;
}

}  // namespace orrery::replay
