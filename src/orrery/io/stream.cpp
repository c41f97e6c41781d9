#include "orrery/io/stream.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

namespace orrery {
namespace {

using detail::checked;

std::shared_ptr<detail::socket_core> core_for(unique_descriptor connected,
                                              std::source_location site) {
  const int number = connected.get();
  int protocol = 0;
  socklen_t size = sizeof protocol;
  checked(::getsockopt(number, SOL_SOCKET, SO_PROTOCOL, &protocol, &size), "taking over a socket");
  checked(::fcntl(number, F_SETFL, ::fcntl(number, F_GETFL) | O_NONBLOCK), "fcntl");
  checked(::fcntl(number, F_SETFD, FD_CLOEXEC), "fcntl");
  return std::make_shared<detail::stream_core>(detail::object_kind::socket, std::move(connected),
                                               protocol == IPPROTO_TCP, site);
}

}  // namespace

stream::stream(stream&& plain, detail::object_kind kind, std::source_location site)
    : basic_socket(plain.parts().hand_over(kind, site)) {
  plain = stream();
}

void stream::abort(std::source_location site) {
  const linger not_at_all{1, 0};
  if (is_open())
    ::setsockopt(native_handle(), SOL_SOCKET, SO_LINGER, &not_at_all, sizeof not_at_all);
  close(site);
}

std::optional<tls_details> stream::tls() const {
  const detail::tls_session* session = parts().tls();
  if (session == nullptr || session->security() != trace::security::secure) return std::nullopt;
  return session->details();
}

void stream::set_no_delay(bool is_on) {
  set_option(IPPROTO_TCP, TCP_NODELAY, is_on ? 1 : 0);
}

void stream::set_keep_alive(std::chrono::seconds idle) {
  constexpr std::chrono::seconds longest(32'767);  // that the kernel takes
  if (idle.count() > 0)
    set_option(IPPROTO_TCP, TCP_KEEPIDLE, static_cast<int>(std::min(idle, longest).count()));
  set_option(SOL_SOCKET, SO_KEEPALIVE, idle.count() > 0 ? 1 : 0);
}

stream_socket::stream_socket(unique_descriptor connected, std::source_location site)
    : stream(core_for(std::move(connected), site)) {}

std::pair<stream_socket, stream_socket> socket_pair(std::source_location site) {
  std::array<int, 2> ends{};
  checked(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()),
          "opening a socket pair");
  unique_descriptor first(ends[0]);
  unique_descriptor second(ends[1]);
  return {stream_socket(std::move(first), site), stream_socket(std::move(second), site)};
}

// Closing with bytes unread makes TCP reset the peer, which may then lose the last that we sent.
void detail::shutdown_operation::advance() {
  if (!has_said_goodbye_ && !try_shutdown_send()) return;
  has_said_goodbye_ = true;
  release(direction::send);
  std::array<std::byte, 4096> discarded;
  while (const std::optional<std::size_t> count = try_receive(discarded)) {
    if (*count == 0) return succeed();
  }
  // Many TLS peers just hang up in answer. We wanted no more bytes, so none of them can be missing.
  // A reset is another matter: it says that some of ours were never read.
  if (ending().code() != errc::truncated || !core().tls()->has_wire_ended()) return;
  detail::ending whole;
  whole.succeed();
  value().emplace();
  publish(whole);
}

void detail::shutdown_operation::on_end() noexcept {
  transport_base::on_end();
  core().close_or_abort();
}

}  // namespace orrery
