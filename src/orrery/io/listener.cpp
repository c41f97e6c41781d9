#include "orrery/io/listener.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

namespace orrery {
namespace {

// Linux passes a new connection's own errors on through accept(). The listener is none the worse.
constexpr std::array errors_of_one_client = {ECONNABORTED, EPROTO,      ENETDOWN,
                                             ENOPROTOOPT,  EHOSTDOWN,   ENONET,
                                             EHOSTUNREACH, ENETUNREACH, EOPNOTSUPP};
constexpr std::array errors_of_shortage = {EMFILE, ENFILE, ENOBUFS, ENOMEM};

template <class Errors>
bool is_among(const Errors& errors, int error) {
  return std::ranges::find(errors, error) != errors.end();
}

std::shared_ptr<detail::socket_core> bind_for_listening(const address& where,
                                                        listener_options chosen,
                                                        std::source_location site) {
  unique_descriptor socket = detail::open_socket(where, SOCK_STREAM);
  if (where.kind() != address::family::local) {
    // A server that restarts need not wait for its old connections to be forgotten.
    detail::set_option(socket.get(), SOL_SOCKET, SO_REUSEADDR, 1);
    detail::set_option(socket.get(), SOL_SOCKET, SO_REUSEPORT, chosen.reuse_port ? 1 : 0);
    detail::set_option(socket.get(), IPPROTO_TCP, TCP_NODELAY, 1);  // accepted sockets inherit it
  }
  if (where.kind() == address::family::ipv6)
    detail::set_option(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, 0);
  return std::make_shared<detail::bound_core>(detail::object_kind::listener, std::move(socket),
                                              where, site);
}

}  // namespace

listener::listener(const address& where, listener_options chosen, std::source_location site)
    : basic_socket(bind_for_listening(where, chosen, site)),
      is_tcp_(where.kind() != address::family::local) {
  detail::checked(::listen(native_handle(), chosen.backlog), "listening");
}

void accept_operation::attempt() {
  if (core().is_exhausted(readiness::readable)) return wait_until(readiness::readable);
  unique_descriptor accepted(
      ::accept4(descriptor(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (accepted) {
    return succeed(std::make_shared<detail::stream_core>(detail::object_kind::socket,
                                                         std::move(accepted), is_tcp_, site()));
  }
  if (is_among(errors_of_one_client, errno)) return give_others_a_turn();
  // The listener stays readable, so waiting for that would spin, or else never hear another edge.
  if (is_among(errors_of_shortage, errno)) return back_off(detail::last_error());
  try {
    wait_or_fail(readiness::readable);
  } catch (const std::system_error& error) {
    // A scheduler's first wait opens descriptors of its own.
    if (!is_among(errors_of_shortage, error.code().value())) throw;
    back_off(error.code());
  }
}

}  // namespace orrery
