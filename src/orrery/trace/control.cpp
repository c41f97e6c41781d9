#include "orrery/trace/control.hpp"

#include <algorithm>
#include <mutex>
#include <set>
#include <string>
#include <utility>

namespace orrery::trace::control {

constinit std::atomic<std::int64_t> clock_offset{0};
constinit std::atomic<bool> has_breakpoints{false};

namespace {

constexpr std::size_t most_breakpoints = 1000;

struct breakpoints {
  std::set<std::pair<std::uint64_t, std::string>> lines;
  std::set<task_id> tasks;
  std::set<break_cause> causes;

  // These last until the next pause.
  bool at_any_step = false;
  task_id at_task{};
  bool at_choice = false;
  task_id chosen{};
};

// Never destroyed: other threads may still be writing events while the program exits.
struct controls {
  std::mutex mutex;
  breakpoints wanted;
  bool has_hit = false;  // since the last resumption
};

controls& the_controls() {
  static auto* const all = new controls;
  return *all;
}

std::int64_t steady_nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// One subtraction serves both ways: see clock_offset.
void set_paused(controls& all, bool paused) {
  if (paused != is_paused()) {
    const std::int64_t steady = steady_nanoseconds();
    clock_offset += paused ? -steady : steady;
  }
  all.wanted.at_any_step = false;
  all.wanted.at_task = {};
  all.wanted.at_choice = false;
  all.wanted.chosen = {};
  if (!paused) all.has_hit = false;
}

void arm(const breakpoints& wanted) {
  has_breakpoints = !wanted.lines.empty() || !wanted.tasks.empty() || !wanted.causes.empty() ||
                    wanted.at_any_step || wanted.at_task != task_id::none || wanted.at_choice;
}

}  // namespace

time_point on_steady_clock(time_point deadline) noexcept {
  const std::chrono::nanoseconds lost(std::max<std::int64_t>(clock_offset.load(), 0));
  return deadline > time_point::max() - lost ? time_point::max() : deadline + lost;
}

void obey(const wire::request& order) {
  controls& all = the_controls();
  const std::scoped_lock guard(all.mutex);
  breakpoints& wanted = all.wanted;
  const bool has_room = wanted.lines.size() + wanted.tasks.size() < most_breakpoints;
  switch (order.action) {
    case wire::verb::pause: set_paused(all, true); break;
    case wire::verb::resume: set_paused(all, false); break;
    case wire::verb::step:
    case wire::verb::run_to_task:
      has_breakpoints = true;  // first, or a scheduler could get past its step
      set_paused(all, false);
      wanted.at_any_step = order.action == wire::verb::step;
      wanted.at_task = task_id{order.number};
      break;
    case wire::verb::choose:
      has_breakpoints = true;
      set_paused(all, false);
      wanted.at_choice = true;
      wanted.chosen = task_id{order.number};
      break;
    case wire::verb::clear_breakpoints:
      wanted.lines.clear();
      wanted.tasks.clear();
      wanted.causes.clear();
      break;
    case wire::verb::break_at_line:
      if (has_room) {
        wanted.lines.emplace(order.number,
                             std::string(order.file.begin(), std::ranges::find(order.file, '\0')));
      }
      break;
    case wire::verb::break_at_task:
      if (has_room) wanted.tasks.insert(task_id{order.number});
      break;
    case wire::verb::break_at_cancellation: wanted.causes.insert(break_cause::cancellation); break;
    case wire::verb::break_at_exception: wanted.causes.insert(break_cause::exception); break;
    case wire::verb::break_at_full_set: wanted.causes.insert(break_cause::full_set); break;
    default: break;
  }
  arm(wanted);
}

void release() noexcept {
  controls& all = the_controls();
  const std::scoped_lock guard(all.mutex);
  all.wanted = {};
  arm(all.wanted);
  set_paused(all, false);
}

void lock() noexcept {
  the_controls().mutex.lock();
}

void unlock() noexcept {
  the_controls().mutex.unlock();
}

bool breaks_at(std::source_location site) noexcept {
  controls& all = the_controls();
  const std::scoped_lock guard(all.mutex);
  const std::string_view path = site.file_name();
  return std::ranges::any_of(all.wanted.lines, [&](const auto& place) {
    const auto& [line, tail] = place;
    // "main.cpp" is the end of "src/main.cpp", but not of "src/domain.cpp".
    return line == site.line() && path.ends_with(tail) &&
           (path.size() == tail.size() || path[path.size() - tail.size() - 1] == '/');
  });
}

void offer_choice() noexcept {
  controls& all = the_controls();
  const std::scoped_lock guard(all.mutex);
  if (!all.wanted.at_choice || all.wanted.chosen != task_id::none) return;
  set_paused(all, true);
  arm(all.wanted);
}

task_id chosen_task() noexcept {
  controls& all = the_controls();
  const std::scoped_lock guard(all.mutex);
  return all.wanted.chosen;
}

void take_chosen_task() noexcept {
  controls& all = the_controls();
  const std::scoped_lock guard(all.mutex);
  all.wanted.chosen = {};
}

break_cause consider(sighting step, bool is_at_line, bool fills_set) noexcept {
  controls& all = the_controls();
  const std::scoped_lock guard(all.mutex);
  const breakpoints& wanted = all.wanted;
  const bool is_wanted_task =
      step.resumed != task_id::none &&
      (step.resumed == wanted.at_task || wanted.tasks.contains(step.resumed));
  break_cause cause = break_cause::none;
  if (is_wanted_task || wanted.causes.contains(step.cause)) cause = step.cause;
  if (fills_set && wanted.causes.contains(break_cause::full_set)) cause = break_cause::full_set;
  // The line was looked up before we had the lock, and its viewer may have left since.
  if (is_at_line && !wanted.lines.empty()) cause = break_cause::line;
  if (cause == break_cause::none && !wanted.at_any_step) return cause;

  set_paused(all, true);
  arm(wanted);
  return cause == break_cause::none || std::exchange(all.has_hit, true) ? break_cause::none : cause;
}

}  // namespace orrery::trace::control
