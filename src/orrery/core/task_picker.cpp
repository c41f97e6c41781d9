#include "orrery/core/task_picker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "orrery/core/errors.hpp"
#include "orrery/trace/record.hpp"

namespace orrery::detail {
namespace {

// A task starts with a priority above this, and a demotion puts it below.
constexpr std::uint16_t middle_priority = 0x8000;

// The real scheduler is fair, so a task that spins on yield() must not starve what it waits for.
constexpr std::uint32_t most_times_passed_over = 64;

struct imposition {
  std::mutex mutex;
  std::shared_ptr<task_picker> picker;
  std::atomic<bool> is_set{false};
};

// Never destroyed, since a global's destructor may still print.
imposition& imposed() {
  static auto* const only = new imposition;
  return *only;
}

std::shared_ptr<task_picker> picker_from_environment() {
  const char* text = ::secure_getenv("ORRERY_SCHEDULE");
  if (text == nullptr || *text == '\0') return nullptr;
  if (auto order = trace::parse_schedule(text)) return std::make_shared<task_picker>(*order);
  throw usage_error(fmt::format(
      "ORRERY_SCHEDULE={} is not a schedule. `orrery explore` prints them, such as 2:1,7:3.",
      text));
}

}  // namespace

// SplitMix64.
std::uint64_t next_random(std::uint64_t& state) noexcept {
  std::uint64_t mixed = state += 0x9e3779b97f4a7c15U;
  mixed = (mixed ^ (mixed >> 30U)) * 0xbf58476d1ce4e5b9U;
  mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
  return mixed ^ (mixed >> 31U);
}

task_picker::task_picker(trace::schedule order, real_time deadline)
    : order_(std::move(order)), deadline_(deadline), random_state_(order_.seed) {}

std::shared_ptr<task_picker> task_picker::in_force() {
  if (is_imposed()) {
    const std::scoped_lock lock(imposed().mutex);
    return imposed().picker;
  }
  static const auto* const from_environment = new auto(picker_from_environment());
  return *from_environment;
}

void task_picker::impose(std::shared_ptr<task_picker> picker) {
  const std::scoped_lock lock(imposed().mutex);
  imposed().is_set = picker != nullptr;
  imposed().picker = std::move(picker);
}

bool task_picker::is_imposed() noexcept {
  return imposed().is_set;
}

bool task_picker::check_deadline() noexcept {
  if (deadline_ != real_time::max() && std::chrono::steady_clock::now() > deadline_)
    ran_out_of_time_ = true;
  return ran_out_of_time_;
}

task_record& task_picker::take(ready_queue& ready) noexcept {
  const std::size_t count = ready.count(trace::widest_choice);
  if (count == 1) return ready.take();

  const std::scoped_lock lock(mutex_);
  ++choices_;
  std::size_t position = 0;
  switch (order_.by) {
    case trace::schedule::method::listed: position = listed_position(count); break;
    case trace::schedule::method::random: position = next_random(random_state_) % count; break;
    case trace::schedule::method::pct: position = position_by_priority(ready, count); break;
  }
  if (trace::is_on()) trace::record(trace::task_chosen{position, count});
  return ready.take(position);
}

std::size_t task_picker::listed_position(std::size_t count) noexcept {
  if (used_ == order_.departures.size() || order_.departures[used_].choice != choices_) return 0;
  return std::min<std::uint64_t>(order_.departures[used_++].position, count - 1);
}

// Probabilistic concurrency testing: one task runs far ahead of the others, which picking at random
// almost never brings about.
std::size_t task_picker::position_by_priority(const ready_queue& ready,
                                              std::size_t count) noexcept {
  task_record* best = ready.first();
  std::size_t best_position = 0;
  task_record* task = ready.first();
  for (std::size_t position = 0; position < count; ++position, task = ready_queue::after(*task)) {
    if (task->priority_ == 0)
      task->priority_ = static_cast<std::uint16_t>(next_random(random_state_) | middle_priority);
    if (task->priority_ > best->priority_) {
      best = task;
      best_position = position;
    }
  }
  front_passed_over_ = best_position == 0 ? 0 : front_passed_over_ + 1;
  if (is_time_to_demote() || front_passed_over_ == most_times_passed_over) {
    constexpr std::uint64_t highest = middle_priority - 1;
    best->priority_ = static_cast<std::uint16_t>(highest - (demoted_++ % highest));
    front_passed_over_ = 0;
  }
  return best_position;
}

// Spreads the demotions that are left evenly over the choices that are left.
bool task_picker::is_time_to_demote() noexcept {
  if (choices_ > order_.choices) return false;
  const std::uint64_t choices_left = order_.choices - choices_ + 1;
  if (next_random(random_state_) % choices_left >= order_.demotions - used_) return false;
  ++used_;
  return true;
}

}  // namespace orrery::detail
