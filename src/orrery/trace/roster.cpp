#include "orrery/trace/roster.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

#include "orrery/trace/encoding.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery::trace::roster {

constinit std::atomic<std::uint64_t> latest_roll{0};

namespace {

constexpr std::chrono::seconds longest_silence{1};

// Never destroyed: the listener runs on while the program exits.
struct members {
  std::mutex mutex;
  std::vector<member*> all;
};

members& the_members() {
  static auto* const list = new members;
  return *list;
}

void report_stuck(const member& stuck, std::string& events, recent_ids& recent) {
  const std::source_location site = stuck.resumed_from.load(std::memory_order_relaxed);
  const auto seconds = std::chrono::floor<std::chrono::seconds>(stuck.silence);
  append_encoded(
      scheduler_stuck{stuck.title_for_viewers(), short_function_name(site.function_name()),
                      without_home_folder(site.file_name()), site.line(),
                      static_cast<number>(seconds.count())},
      events, recent);
}

}  // namespace

void join(member& scheduler) {
  const std::scoped_lock guard(the_members().mutex);
  scheduler.silence = {};
  the_members().all.push_back(&scheduler);
}

void leave(member& scheduler) noexcept {
  const std::scoped_lock guard(the_members().mutex);
  std::erase(the_members().all, &scheduler);
}

std::uint64_t call_roll() {
  const std::scoped_lock guard(the_members().mutex);
  const std::uint64_t roll = ++latest_roll;
  for (member* each : the_members().all) each->nudge();
  return roll;
}

survey take_survey(std::chrono::nanoseconds elapsed) {
  const std::scoped_lock guard(the_members().mutex);
  survey found{.answered = latest_roll, .stuck = {}};
  recent_ids recent;
  for (member* each : the_members().all) {
    const std::uint64_t answer = each->answered;
    const member::phase doing = each->doing;
    const bool is_silent =
        answer != latest_roll && answer == each->last_answer && doing == member::phase::working;
    each->last_answer = answer;
    each->silence = is_silent ? each->silence + elapsed : std::chrono::nanoseconds{};
    if (each->silence >= longest_silence) {
      report_stuck(*each, found.stuck, recent);
    } else {
      found.answered = std::min(found.answered, answer);
      found.all_are_held = found.all_are_held && doing == member::phase::held;
    }
  }
  return found;
}

void forget_silences() {
  const std::scoped_lock guard(the_members().mutex);
  for (member* each : the_members().all) each->silence = {};
}

void lock() noexcept {
  the_members().mutex.lock();
}

void unlock(bool in_child) noexcept {
  if (in_child) the_members().all.clear();
  the_members().mutex.unlock();
}

}  // namespace orrery::trace::roster
