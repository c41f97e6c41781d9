#include "orrery/io/stream_core.hpp"

#include <fmt/format.h>
#include <sys/socket.h>

#include "orrery/io/tls_session.hpp"
#include "orrery/io/transport.hpp"
#include "orrery/trace/record.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery::detail {
namespace {

io_step step_from(ssize_t count, readiness needed) {
  if (count >= 0) return {static_cast<std::size_t>(count), {}, {}, {}};
  if (errno == EAGAIN) return {0, needed, {}, {}};
  return {0, {}, last_error(), {}};
}

}  // namespace

stream_core::stream_core(object_kind kind, unique_descriptor descriptor, bool is_tcp,
                         std::source_location site)
    : socket_core(kind, std::move(descriptor), site), is_tcp_(is_tcp) {
  enlist();
}

stream_core::~stream_core() {
  retire();
}

io_step stream_core::receive_plain(mutable_bytes room) {
  if (is_exhausted(readiness::readable)) return {0, readiness::readable, {}, {}};
  io_step step = step_from(::recv(descriptor(), room.data(), room.size(), 0), readiness::readable);
  // TCP gives all that it has, so a short count says what a failing call would. That halves the
  // reads of a server. A Unix socket may stop short for reasons of its own.
  if (step.wait || (is_tcp_ && step.count > 0 && step.count < room.size()))
    note_exhausted(readiness::readable);
  return step;
}

io_step stream_core::send_plain(const_bytes bytes) {
  return step_from(::send(descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL),
                   readiness::writable);
}

std::shared_ptr<stream_core> stream_core::hand_over(object_kind kind, std::source_location site) {
  if (!is_free_to_move()) {
    throw usage_error(
        fmt::format("{} was given away at {} while an operation on it was active.\n"
                    "  Wait for that first, or cancel it.",
                    title(), trace::place_of(site)));
  }
  trace_ended();  // it goes on under a new title, so its close is no news
  const bool was_open = is_open();
  auto next = std::make_shared<stream_core>(kind, close(site), is_tcp_, site);
  if (!was_open) next->close(site);
  next->rename(name());
  for (const direction way : {direction::receive, direction::send})
    (*next)[way].state = (*this)[way].state;
  return next;
}

// The manager takes no lock, so the connection has to stay on its scheduler.
void stream_core::hold_until_closed(std::shared_ptr<void> admission) {
  access({});
  admission_ = std::move(admission);
  is_managed_ = true;
}

bool stream_core::is_free_to_move() const noexcept {
  return socket_core::is_free_to_move() && !is_managed_;
}

void stream_core::begin_tls(std::unique_ptr<tls_session> session) noexcept {
  tls_ = std::move(session);
  ++generation_;
}

void stream_core::set_security(trace::security to) noexcept {
  if (std::exchange(security_, to) != to && trace::is_on())
    trace::record(trace::security_changed{id(), to});
}

void stream_core::end_direction(direction way, trace::direction_state how) noexcept {
  if ((*this)[way].state != trace::direction_state::open) return;
  (*this)[way].state = how;
  if (trace::is_on()) trace::record(trace::direction_ended{id(), way, how});
}

void stream_core::on_close() noexcept {
  ++generation_;
  for (side& each : sides_) {
    for (lease& claim : each.line) claim.claimant->look_again();
  }
  admission_.reset();
}

void stream_core::describe_parts() noexcept {
  if (security_ != trace::security::plain) trace::record(trace::security_changed{id(), security_});
  for (const direction way : {direction::receive, direction::send}) {
    side& each = (*this)[way];
    if (each.state != trace::direction_state::open)
      trace::record(trace::direction_ended{id(), way, each.state});
    for (lease& claim : each.line) claim.claimant->trace_lease(way);
  }
}

}  // namespace orrery::detail
