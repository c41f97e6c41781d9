// listener: a TCP or Unix socket that takes connections.
#pragma once

#include <source_location>

#include "orrery/io/stream.hpp"

namespace orrery {

class listener;

struct listener_options {
  int backlog = 4096;  // connections that the kernel holds until they are accepted
  bool reuse_port =
      false;  // lets several listeners, one a scheduler, share the clients of one port
};

namespace detail {

// Never succeeds: it fails with errc::closed when the socket is closed.
class close_watch final : public operation<void, socket_operation> {
 public:
  explicit close_watch(std::shared_ptr<socket_core> watched) noexcept
      : operation(std::move(watched)) {}

  [[nodiscard]] const char* label() const noexcept override { return "watch for a close"; }

 private:
  void attempt() override { wait_for_close(); }
};

}  // namespace detail

// Until its result is taken, it owns the new socket. So if it is abandoned, that is closed.
class [[nodiscard("accept does nothing until you co_await it")]] accept_operation final
    : public operation<stream_socket, detail::socket_operation> {
 public:
  accept_operation(std::shared_ptr<detail::socket_core> listening, bool is_tcp) noexcept
      : operation(std::move(listening)), is_tcp_(is_tcp) {}

  [[nodiscard]] const char* label() const noexcept override { return "accept"; }
  [[nodiscard]] detail::close_watch watch_listener() const noexcept {
    return detail::close_watch(share_core());
  }

 private:
  void attempt() override;

  bool is_tcp_;
};

class listener final : public basic_socket {
 public:
  listener() = default;

  // Binds and listens at once, or throws std::system_error. "::" takes IPv4 clients too.
  explicit listener(const address& where, listener_options chosen = {},
                    std::source_location site = std::source_location::current());

  // When the process is out of descriptors it pauses, for up to a quarter of a second at a time,
  // and tries again. The clients wait in the backlog meanwhile.
  accept_operation accept() { return {core(), is_tcp_}; }

 private:
  bool is_tcp_ = false;
};

}  // namespace orrery
