#include "orrery/io/connect.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "orrery/io/io_error.hpp"

namespace orrery {

connect_operation::connect_operation(const address& peer, std::source_location site)
    : operation(std::make_shared<detail::stream_core>(detail::object_kind::socket,
                                                      unique_descriptor(),
                                                      peer.kind() != address::family::local, site)),
      peer_(peer) {}

void connect_operation::on_start() {
  core().adopt(detail::open_socket(peer_, SOCK_STREAM));
  if (peer_.kind() != address::family::local)
    detail::set_option(descriptor(), IPPROTO_TCP, TCP_NODELAY, 1);
}

// On Linux, calling connect() again says how the first call is getting on.
void connect_operation::attempt() {
  if (::connect(descriptor(), peer_.native(), peer_.native_size()) == 0)
    return succeed(share_core());
  const std::error_code error = detail::last_error();
  if (error.value() == EINPROGRESS || error.value() == EALREADY)
    return wait_until(readiness::writable);
  // A Unix listener's backlog is full, and no edge will tell us when it has room.
  if (error.value() == EAGAIN) return back_off(error);
  fail(detail::failure(error, fmt::format("connecting to {}: {}", peer_, error.message())));
}

void connect_operation::on_end() noexcept {
  if (!ending().succeeded()) core().close_or_abort();
}

dial_operation::dial_operation(std::vector<address> peers, std::source_location site)
    : made_at_(site), peers_(std::move(peers)) {
  if (peers_.empty()) throw usage_error("connect was given an empty list of addresses.");
}

void dial_operation::advance(wake why) {
  if (why == wake::start && peers_.empty()) return continue_after(lookup_, resolve(host_, port_));
  if (!lookup_.is_empty()) peers_ = lookup_.finish();
  if (attempt_.is_empty()) return try_next();

  result<stream_socket> attempt = attempt_.finish_as_result();
  if (attempt) return succeed(std::move(attempt).value());
  const std::string reason =
      attempt.error() == std::errc::timed_out ? "timed out" : attempt.error().message();
  troubles_ += fmt::format("{}{}: {}", tried_ > 1 ? "; " : "", peers_[tried_ - 1], reason);
  if (tried_ < peers_.size()) return try_next();
  const bool is_name = !host_.empty() && !address::parse(host_, port_);
  fail(detail::failure(attempt.error(), fmt::format("connecting to {}{}",
                                                    is_name ? host_ + ", at " : "", troubles_)));
}

// An address that swallows packets would hold up the rest for two minutes.
void dial_operation::try_next() {
  const address& peer = peers_[tried_++];
  const duration patience = tried_ < peers_.size() ? std::chrono::seconds(3) : duration::max();
  continue_after(attempt_, with_timeout(patience, connect(peer, made_at_)));
}

}  // namespace orrery
