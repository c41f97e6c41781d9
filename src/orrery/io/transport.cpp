#include "orrery/io/transport.hpp"

#include <fmt/format.h>
#include <sys/socket.h>

#include "orrery/io/stream.hpp"
#include "orrery/io/tls_session.hpp"
#include "orrery/trace/record.hpp"

namespace orrery::detail {
namespace {

using trace::direction_state;

// A peer that is as fast as we are would otherwise keep one step going for as long as it liked.
constexpr int most_calls_in_a_step = 16;

constexpr std::array both_directions = {direction::receive, direction::send};

}  // namespace

transport_base::transport_base(const stream& over) : socket_operation(over.core()) {}

void transport_base::attempt() {
  calls_left_ = most_calls_in_a_step;
  advance();
  if (has_ended()) return;
  if (!is_armed()) {
    throw usage_error(
        "advance() returned with the operation neither ended nor waiting.\n"
        "  Return only after succeed(), fail(), or a try_ call that gave nothing. See lesson 15.");
  }
  if (deadline_ != time_point::max()) {
    if (now() >= deadline_) return fail(std::make_error_code(std::errc::timed_out), "timed out");
    if (calls_left_ >= 0) arm(deadline_);
  }
  for (const direction way : both_directions) {
    if (!lease_of(way).is_traced && lease_of(way).is_linked() && trace::is_on()) trace_lease(way);
  }
}

void transport_base::on_end() noexcept {
  // What came next would be taken for the rest of this message.
  if (is_mid_message_ && !ending().succeeded() && core().is_open())
    core().end_direction(direction::send, direction_state::broken);
  for (const direction way : both_directions) release(way);
}

// Leases

void transport_base::join_line(direction way) noexcept {
  lease& claim = lease_of(way);
  if (claim.is_linked()) return;
  claim.claimant = this;
  core()[way].line.push_back(claim);
}

bool transport_base::holds(direction way) noexcept {
  return lease_of(way).is_linked() && &core()[way].line.front() == &lease_of(way);
}

bool transport_base::wait_for_turn() noexcept {
  if (!turn_) turn_.emplace();
  arm(*turn_);
  return false;
}

bool transport_base::try_lease(direction way) {
  join_line(way);
  return holds(way) || wait_for_turn();
}

// It joins both lines at one moment, so two who want both never hold one each.
bool transport_base::try_lease_both() {
  for (const direction way : both_directions) join_line(way);
  return (holds(direction::receive) && holds(direction::send)) || wait_for_turn();
}

void transport_base::release(direction way) noexcept {
  lease& claim = lease_of(way);
  if (!claim.is_linked()) return;
  const bool was_holder = holds(way);
  claim.unlink();
  if (std::exchange(claim.is_traced, false) && trace::is_on())
    trace::record(trace::lease_changed{core().id(), way, id(), trace::lease_change::released});
  if (!was_holder || core()[way].line.empty()) return;
  transport_base& next = *core()[way].line.front().claimant;
  if (trace::is_on()) next.trace_lease(way);
  next.look_again();
}

// Later, so that operations end in the order they held the lease.
void transport_base::look_again() noexcept {
  if (turn_) turn_->wake_all_later();
}

void transport_base::trace_lease(direction way) noexcept {
  lease_of(way).is_traced = true;
  trace::record(trace::lease_changed{
      core().id(), way, id(),
      holds(way) ? trace::lease_change::granted : trace::lease_change::queued});
}

// Calls

bool transport_base::may_call(direction way) {
  if (!try_lease(way)) return false;
  if (calls_left_-- > 0) return true;
  give_others_a_turn();
  return false;
}

bool transport_base::may_send() {
  if (!may_call(direction::send)) return false;
  const direction_state state = core()[direction::send].state;
  if (state == direction_state::broken) fail(errc::half_sent);
  if (state == direction_state::finished)
    fail(std::make_error_code(std::errc::broken_pipe), "this end has finished sending");
  return state == direction_state::open;
}

bool transport_base::settle(const io_step& step) {
  if (core().tls() != nullptr) note_handshake();
  if (step.exception) fail(step.exception);
  if (step.error) fail(step.error);
  if (step.is_unfinished) {
    calls_left_ = -1;
    give_others_a_turn();
  } else if (step.wait) {
    wait_until(*step.wait);
  }
  return step.is_done();
}

// Any transfer may be the one that drives the handshake, so each looks at what became of that.
void transport_base::note_handshake() noexcept {
  tls_session& session = *core().tls();
  if (core().security_ == trace::security::plain) core().set_security(trace::security::handshaking);
  for (const auto& [way, count] : session.take_turns()) note_bytes(way, count);
  core().set_security(session.security());
}

std::optional<std::size_t> transport_base::try_receive(mutable_bytes room) {
  if (room.empty()) {
    throw usage_error(
        "a receive was given no room, so its result could not be told from the end of the stream.\n"
        "  A string or a vector needs a size first: std::string buffer(4096, '\\0'). See lesson "
        "13.");
  }
  if (!may_call(direction::receive)) return std::nullopt;
  tls_session* tls = core().tls();
  const io_step step = tls != nullptr ? tls->receive(room) : core().receive_plain(room);
  if (!settle(step)) return std::nullopt;
  if (step.count > 0) {
    note_bytes(direction::receive, step.count);
  } else {
    core().end_direction(direction::receive, direction_state::finished);
  }
  return step.count;
}

std::optional<std::size_t> transport_base::try_send(const_bytes bytes) {
  if (!may_send()) return std::nullopt;
  if (bytes.empty()) return 0;
  tls_session* tls = core().tls();
  const io_step step = tls != nullptr ? tls->send(bytes) : core().send_plain(bytes);
  // TLS has sealed a record of these bytes, and nothing but the rest of that record can follow.
  if (step.wait && tls != nullptr && tls->security() == trace::security::secure)
    is_mid_message_ = true;
  if (!settle(step)) return std::nullopt;
  is_mid_message_ = step.count < bytes.size();
  note_bytes(direction::send, step.count);
  return step.count;
}

bool transport_base::try_receive_exactly(mutable_bytes room, std::size_t& done) {
  while (done < room.size()) {
    const std::optional<std::size_t> count = try_receive(room.subspan(done));
    if (count == 0) {
      fail(done == 0 ? errc::closed : errc::truncated,
           fmt::format("the peer finished after {} of {} bytes", done, room.size()));
    }
    if (count.value_or(0) == 0) return false;
    done += *count;
  }
  return true;
}

bool transport_base::try_send_all(const_bytes bytes, std::size_t& done) {
  while (done < bytes.size()) {
    const std::optional<std::size_t> count = try_send(bytes.subspan(done));
    if (!count) return false;
    done += *count;
  }
  return true;
}

bool transport_base::try_shutdown_send() {
  if (!try_lease(direction::send)) return false;
  if (core()[direction::send].state == direction_state::finished) return true;
  // After half a message it fails: close_notify would vouch that the message was whole.
  if (!may_send()) return false;
  if (tls_session* tls = core().tls()) {
    if (!try_handshake()) return false;
    const io_step step = tls->send_close_notify();
    is_mid_message_ = step.wait.has_value();
    if (!settle(step)) return false;
  } else if (::shutdown(descriptor(), SHUT_WR) != 0) {
    fail(last_error());
    return false;
  }
  core().end_direction(direction::send, direction_state::finished);
  return true;
}

bool transport_base::try_handshake() {
  return core().tls() == nullptr || settle(core().tls()->handshake());
}

}  // namespace orrery::detail
