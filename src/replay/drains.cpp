#include "replay/drains.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "replay/names.hpp"
#include "replay/recording.hpp"

namespace orrery::replay {
namespace {

// The tasks among these that were alive at some time during the drain.
std::vector<const task_life*> alive_during(const recording& run, const drain& cancellation,
                                           const std::vector<task_id>& ids) {
  std::vector<const task_life*> alive;
  for (const task_id id : ids) {
    const task_life* life = run.history().find(id);
    if (life != nullptr && life->ended >= cancellation.asked.step &&
        life->started <= cancellation.ended) {
      alive.push_back(life);
    }
  }
  return alive;
}

const task_life* last_to_end(const std::vector<const task_life*>& lives) {
  const auto last = std::max_element(
      lives.begin(), lives.end(), [](const auto* a, const auto* b) { return a->ended < b->ended; });
  return last == lives.end() ? nullptr : *last;
}

// From the last task to end, down through the children that it spent most of that time waiting for.
std::vector<const task_life*> critical_path(const recording& run, const drain& cancellation) {
  const run_time asked = run.time_at(cancellation.asked.step);
  std::vector<const task_life*> path;
  const task_life* next = last_to_end(alive_during(run, cancellation, cancellation.tasks));
  // On the real clock even unwinding at once takes some microseconds, which is nobody's fault.
  const run_time no_time = run.info().simulated ? run_time{} : std::chrono::milliseconds(1);
  if (next == nullptr || (next->ended != never && run.time_at(next->ended) - asked <= no_time))
    return path;
  while (next != nullptr) {
    path.push_back(next);
    const run_time parent_ended = run.time_at(next->ended);
    next = last_to_end(alive_during(run, cancellation, next->children));
    if (next == nullptr) break;
    const run_time child_ended = run.time_at(next->ended);
    if (child_ended - std::max(asked, run.time_at(next->started)) < parent_ended - child_ended)
      break;
  }
  return path;
}

// What the holder spent most of the drain doing.
std::string occupation_of(const recording& run, const drain& cancellation,
                          const task_life& holder) {
  const task_span* longest = &holder.spans.front();
  run_time longest_length{-1};
  for (std::size_t index = 0; index < holder.spans.size(); ++index) {
    const task_span& span = holder.spans[index];
    const step_number end =
        index + 1 < holder.spans.size() ? holder.spans[index + 1].begin : holder.ended;
    const run_time length =
        run.time_at(end) - run.time_at(std::max(span.begin, cancellation.asked.step));
    if (end >= cancellation.asked.step && length > longest_length) {
      longest = &span;
      longest_length = length;
    }
  }
  if (longest->state == task_state::ready) return "it was ready, and had to wait its turn";
  if (longest->state != task_state::waiting) return "it kept running without a wait";
  const std::string_view label = run.label(longest->waiting_for);
  return fmt::format("it waited {} {} at {}", longest->shielded ? "behind" : "for",
                     with_article(label), place_of(run, longest->site));
}

// Names the request that the kernel was the last to let go of. Empty if it held none.
std::string wait_for_kernel(const recording& run, const drain& cancellation) {
  const drained_operation* last = nullptr;
  for (const drained_operation& each : cancellation.operations) {
    if (each.held_by_kernel && (last == nullptr || each.ended > last->ended)) last = &each;
  }
  if (last == nullptr) return "";
  return fmt::format(" {} for the kernel to let go of the {} at {}.",
                     last->blocked_thread ? "The whole thread waited" : "It waited", last->name,
                     place_of(run, last->site));
}

std::string verdict_of(const recording& run, const drain& cancellation,
                       const std::vector<const task_life*>& path) {
  const run_time length = run.time_at(cancellation.ended) - run.time_at(cancellation.asked.step);
  std::string opening = "The drain had not ended when the trace did.";
  if (cancellation.ended != never) {
    opening = length == run_time{} ? "Everything gave way at once: the drain took no time."
                                   : fmt::format("The drain took {}.", format_duration(length));
  }
  if (const std::string kernel = wait_for_kernel(run, cancellation); !kernel.empty()) {
    if (cancellation.ended != never && length == run_time{})
      opening = "The clock stood still during the drain.";
    opening += kernel;
  }
  if (path.empty()) return opening;
  const state nobody;
  const auto shielded =
      std::find_if(path.begin(), path.end(), [](const auto* life) { return life->shielded; });
  const std::string shield =
      shielded == path.end()
          ? ""
          : fmt::format(" behind the shield of {}", title_of(run, nobody, (*shielded)->parent));
  return fmt::format("{} {} held it up{}: {}.", opening, title_of(run, nobody, path.back()->id),
                     shield, occupation_of(run, cancellation, *path.back()));
}

}  // namespace

waterfall waterfall_of(const recording& run, const drain& cancellation) {
  const std::vector<const task_life*> path = critical_path(run, cancellation);
  const std::unordered_set<const task_life*> on_path(path.begin(), path.end());
  waterfall result;
  result.holder = path.empty() ? nullptr : path.back();
  result.verdict = verdict_of(run, cancellation, path);

  // Scopes can nest deeper than the call stack would allow, so the walk keeps a stack of its own.
  std::vector<drain_row> to_visit;
  std::unordered_set<const task_life*> seen;
  const auto push = [&](const std::vector<task_id>& ids, std::size_t depth) {
    std::vector<const task_life*> alive = alive_during(run, cancellation, ids);
    std::reverse(alive.begin(), alive.end());
    for (const task_life* life : alive) {
      if (seen.insert(life).second) to_visit.push_back({life, depth, on_path.contains(life)});
    }
  };
  push(cancellation.tasks, 0);
  while (!to_visit.empty()) {
    const drain_row row = result.rows.emplace_back(to_visit.back());
    to_visit.pop_back();
    push(row.task->children, row.depth + 1);
  }
  return result;
}

}  // namespace orrery::replay
