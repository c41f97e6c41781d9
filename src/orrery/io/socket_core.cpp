#include "orrery/io/socket_core.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "orrery/core/reactor.hpp"
#include "orrery/core/scheduler_core.hpp"
#include "orrery/io/io_error.hpp"
#include "orrery/trace/record.hpp"

namespace orrery::detail {
namespace {

constinit std::atomic<std::uint64_t> sockets_made{0};

}  // namespace

socket_core::socket_core(object_kind kind, unique_descriptor descriptor, std::source_location site)
    : local_object(kind, {}, site), descriptor_(std::move(descriptor)), serial_(++sockets_made) {}

unique_descriptor socket_core::close(std::source_location site) {
  if (!is_open()) return {};
  // One that was never used is not in the trace, and its end is no reason to put it there.
  if (is_claimed()) access(site);
  watched_descriptor* watched = record();
  is_closed_ = true;
  unique_descriptor given_up = std::move(descriptor_);
  if (is_in_trace()) trace_closed(site);
  on_close();
  pausing_.wake_all();
  if (watched != nullptr) {
    for (watched_descriptor::side& side : watched->sides) side.waiters.wake_all();
  }
  return given_up;
}

void socket_core::close_or_abort() noexcept {
  if (is_open() && is_claimed()) access_or_abort();
  close({});
}

void socket_core::set_name(std::string_view name) {
  rename(name);
  if (trace::is_on() && is_in_trace()) describe();
}

bool socket_core::is_free_to_move() const noexcept {
  return active_operations_.load(std::memory_order_acquire) == 0;
}

watched_descriptor* socket_core::record() const noexcept {
  scheduler_core* here = this_thread.scheduler;
  return here != nullptr ? here->reactor().find(descriptor(), serial_) : nullptr;
}

watched_descriptor& socket_core::watch() {
  return this_thread.scheduler->reactor().keep(descriptor(), serial_);
}

void socket_core::note_exhausted(readiness condition) {
  if (watched_descriptor* watched = record()) (*watched)[condition].is_exhausted = true;
}

bool socket_core::is_exhausted(readiness condition) const noexcept {
  watched_descriptor* watched = record();
  return watched != nullptr && (*watched)[condition].is_exhausted && !watched->has_hung_up;
}

void socket_core::stir(readiness condition) noexcept {
  if (watched_descriptor* watched = record()) (*watched)[condition].waiters.wake_all_later();
}

void socket_operation::drive(wake why) {
  try {
    if (why == wake::start) {
      core_->access(site());
      is_counted_ = true;
      core_->active_operations_.store(core_->active_operations_.load() + 1,
                                      std::memory_order_relaxed);
      on_start();
    }
    if (!core_->is_open()) {
      fail(errc::closed);
    } else if (cancel_reason() != stop_reason::none) {
      give_way();  // its step was due, but has had no effect yet
    } else {
      attempt();
    }
  } catch (...) {
    fail(std::current_exception());
  }
  if (has_ended()) let_go();
}

void socket_operation::on_cancel(stop_reason /*why*/) noexcept {
  give_way();
  let_go();
}

void socket_operation::let_go() noexcept {
  if (!std::exchange(is_counted_, false)) return;  // it was refused, and must touch nothing
  on_end();
  core_->active_operations_.store(core_->active_operations_.load() - 1, std::memory_order_release);
}

void socket_operation::fail(std::error_code error, std::string_view reason) {
  fail(failure(error, fmt::format("{} on {}: {}", label(), core_->title(), reason)));
}

void socket_operation::wait_until(readiness condition) {
  arm(core_->watch(), condition);
}

void socket_operation::wait_or_fail(readiness condition) {
  if (errno != EAGAIN) return fail(last_error());
  wait_until(condition);
  core_->note_exhausted(condition);
}

void socket_operation::back_off(std::error_code why) {
  constexpr std::uint8_t most_doublings = 8;
  if (trace::is_on()) trace::record(trace::operation_backs_off{id(), why.message()});
  arm(now() + std::chrono::milliseconds(1U << pauses_));
  wait_for_close();
  if (pauses_ < most_doublings) ++pauses_;
}

// A deadline that has passed brings the next step at the next poll.
void socket_operation::give_others_a_turn() {
  arm(time_point{});
}

}  // namespace orrery::detail
