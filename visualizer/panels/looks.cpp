#include "panels/looks.hpp"

#include <fmt/format.h>

#include "replay/names.hpp"

namespace orrery::visualizer {

using replay::outcome;
using replay::slot_state;

tone tone_of(task_state state) {
  switch (state) {
    case task_state::ready: return tone::ready;
    case task_state::running: return tone::running;
    case task_state::waiting: return tone::waiting;
    case task_state::failed: return tone::failure;
    case task_state::cancelled: return tone::stop;
    default: return tone::neutral;
  }
}

std::string_view words_for(task_state state) {
  return state == task_state::created ? "not started" : to_string(state);
}

tone tone_of(slot_state state, outcome result) {
  switch (state) {
    case slot_state::active: return tone::waiting;
    case slot_state::hidden_child: return tone::shield;
    case slot_state::cancelling: return tone::stop;
    case slot_state::uncollected: return result == outcome::failed ? tone::failure : tone::ready;
    default: return tone::neutral;
  }
}

std::string words_for(slot_state state, outcome result) {
  if (state != slot_state::uncollected) return to_string(state);
  return fmt::format("{}, {}", to_string(result), to_string(state));
}

std::string words_for(const replay::recording& run, const replay::task_span& span) {
  if (span.state != task_state::waiting) return std::string(words_for(span.state));
  const std::string_view label = run.label(span.waiting_for);
  if (span.shielded) return "waits for its shielded work";
  if (label == trace::labels::scope || label == trace::labels::join) return "waits for its scope";
  if (label == trace::labels::timer) return "waits for a timer";
  return "waits in " + replay::printable(label);
}

std::vector<badge> badges_of(const session& shown, const replay::task& task) {
  const replay::task_life* life = shown.past().find(task.id);
  std::vector<badge> badges;
  if (!task.exception.empty()) {
    badges.push_back({replay::printable(task.exception), tone::failure, icon::exception});
  }
  if (task.unwinding) {
    badges.push_back({"unwinding", tone::stop, icon::thrown});
  } else if (task.told_to_stop) {
    badges.push_back({"told to stop", tone::stop, icon::stop});
  }
  if (life != nullptr && life->shielded) badges.push_back({"shielded", tone::shield, icon::shield});
  if (task.detached) badges.push_back({"lost, runs on", tone::neutral, icon::flag});
  if (life != nullptr && life->outlived_lender <= shown.step()) {
    badges.push_back({"outlived its lender", tone::failure, icon::exception});
  }
  if (std::string scheduler = scheduler_name(shown, task.scheduler); !scheduler.empty()) {
    badges.push_back({std::move(scheduler)});
  }
  return badges;
}

std::string number_of(task_id task) {
  return fmt::format("#{}", static_cast<std::uint64_t>(task));
}

std::string thread_name(const session& shown, replay::thread_index thread) {
  const auto& threads = shown.past().threads;
  return thread < threads.size() ? threads[thread].name : "a thread";
}

std::string scheduler_name(const session& shown, object_id scheduler) {
  if (shown.census().schedulers < 2 || scheduler == object_id::none) return {};
  const auto& threads = shown.now().threads;
  for (replay::thread_index index = 0; index < threads.size(); ++index) {
    if (threads[index].scheduler == scheduler) return thread_name(shown, index);
  }
  return {};
}

std::string actor_of(const session& shown, const replay::cause& deed) {
  return deed.task == task_id::none ? thread_name(shown, deed.thread) : shown.title_of(deed.task);
}

}  // namespace orrery::visualizer
