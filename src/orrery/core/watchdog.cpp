#include "orrery/core/watchdog.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <string_view>
#include <utility>

#include "orrery/trace/helper_thread.hpp"
#include "orrery/trace/record.hpp"

namespace orrery::detail {
namespace {

constexpr std::chrono::milliseconds between_looks{20};
constexpr std::chrono::milliseconds dragging_turn{100};

// A turn this long may never end, so the watchdog does not wait for that to report it.
constexpr std::chrono::seconds hanging_turn{1};

// A look that is this late was held up with the whole process.
constexpr std::chrono::seconds standstill{1};

trace::number as_number(std::chrono::nanoseconds length) {
  return static_cast<trace::number>(length.count());
}

}  // namespace

watchdog::watchdog(bool is_on_real_clock) noexcept
    : recording_(trace::current_recording),
      is_on_real_clock_(is_on_real_clock),
      process_(::getpid()),
      watched_(::gettid()) {
  ::pthread_getcpuclockid(::pthread_self(), &processor_clock_);
  thread_ = trace::start_helper_thread([this] { watch(); });
}

watchdog::~watchdog() {
  {
    const std::scoped_lock lock(mutex_);
    is_dismissed_ = true;
  }
  dismissal_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void watchdog::dismiss(std::unique_ptr<watchdog>& dog) noexcept {
  const watchdog* const leaving = dog.release();
  if (leaving != nullptr && leaving->process_ == ::getpid()) delete leaving;
}

bool watchdog::is_for_this_recording() const noexcept {
  return recording_ == trace::current_recording.load(std::memory_order_relaxed);
}

void watchdog::watch() noexcept {
  trace::set_thread_role(trace::thread_role::watchdog);
  std::unique_lock lock(mutex_);
  for (auto last = std::chrono::steady_clock::now(); !is_dismissed_;) {
    dismissal_.wait_for(lock, between_looks);
    if (!is_for_this_recording()) return;
    const auto present = std::chrono::steady_clock::now();
    const nanoseconds elapsed = present - std::exchange(last, present);
    if (is_on_real_clock_ && elapsed >= standstill) {
      trace::read_clock();
      trace::record(trace::process_stalled{as_number(elapsed)});
    }
    look(elapsed);
  }
}

void watchdog::look(nanoseconds since_last_look) noexcept {
  const std::uint64_t turn = turn_.load(std::memory_order_acquire);
  if (turn == 0) return;
  if (turn != seen_.turn) {
    seen_ = {turn, task_.load(std::memory_order_relaxed), processor_time()};
    return;
  }
  const nanoseconds computing = processor_time() - seen_.processor_time_at_first;
  const bool sleeps = is_asleep();
  if (turn_.load() != turn) return;  // what was seen may be the scheduler's own sleep

  // If this look is late, nothing is known of most of the time since the last.
  const nanoseconds watched = std::min<nanoseconds>(since_last_look, 2 * between_looks);
  if (sleeps) seen_.asleep += std::max(watched - (computing - seen_.computing), nanoseconds{});
  seen_.computing = computing;
  const nanoseconds held = seen_.computing + seen_.asleep;
  if (held >= dragging_turn) dragging_turn_ = turn;
  if (held >= hanging_turn && held >= seen_.reported + (seen_.reported / 4)) report();
}

std::chrono::nanoseconds watchdog::processor_time() const noexcept {
  timespec used{};
  ::clock_gettime(processor_clock_, &used);
  return std::chrono::seconds(used.tv_sec) + nanoseconds(used.tv_nsec);
}

// State S is a wait that the thread chose. A wait for the disk, D, is left out: on a busy machine
// any page of memory can cause one, the trace's own among them.
bool watchdog::is_asleep() const noexcept {
  std::FILE* file = std::fopen(fmt::format("/proc/self/task/{}/stat", watched_).c_str(), "re");
  if (file == nullptr) return false;
  std::array<char, 64> front{};
  const std::string_view line(front.data(), std::fread(front.data(), 1, front.size(), file));
  std::fclose(file);
  const std::size_t end_of_name = line.rfind(')');
  return end_of_name != std::string_view::npos && line.substr(end_of_name).starts_with(") S");
}

void watchdog::report() noexcept {
  seen_.reported = seen_.computing + seen_.asleep;
  trace::read_clock();
  trace::record(
      trace::turn_dragged{seen_.task, as_number(seen_.computing), as_number(seen_.asleep)});
}

void watchdog::report_ended_turn() noexcept {
  if (!is_for_this_recording()) return;
  const std::scoped_lock lock(mutex_);
  report();
}

}  // namespace orrery::detail
