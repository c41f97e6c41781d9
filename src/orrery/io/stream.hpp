// stream: bytes in both directions, in order. Take a stream& where it does not matter whether that
// is a stream_socket, a connection or a tls_stream.
#pragma once

#include <chrono>
#include <memory>
#include <source_location>
#include <utility>

#include "orrery/io/socket.hpp"
#include "orrery/io/stream_operations.hpp"
#include "orrery/io/tls_session.hpp"

namespace orrery {

// The operations of one direction take turns in the order they started, beside those of the other.
//
// `room` and `bytes` are a string, an array, a vector or a span, which must outlive the operation
// unless it is a temporary; or a unique_buffer, which the operation holds while it works.
class stream : public basic_socket {
  using direction = trace::direction;
  using extent = detail::extent;

 public:
  // Gives how many bytes came: at least one, or 0 once the peer has finished sending.
  template <class Room>
  auto receive(Room&& room) {
    return detail::make_transfer<direction::receive, extent::some>(
        *this, detail::payload_to_fill(std::forward<Room>(room)));
  }

  // Fills `room`. If the stream ends first, that is errc::closed before the first byte, and
  // errc::truncated after it.
  template <class Room>
  auto receive_exactly(Room&& room) {
    return detail::make_transfer<direction::receive, extent::all>(
        *this, detail::payload_to_fill(std::forward<Room>(room)));
  }

  // Gives how many bytes the kernel took, which may be fewer than there are.
  template <class Bytes>
  auto send(Bytes&& bytes) {
    return detail::make_transfer<direction::send, extent::some>(
        *this, detail::payload_to_send(std::forward<Bytes>(bytes)));
  }

  // If it is cut short in the middle, later sends fail with errc::half_sent.
  template <class Bytes>
  auto send_all(Bytes&& bytes) {
    return detail::make_transfer<direction::send, extent::all>(
        *this, detail::payload_to_send(std::forward<Bytes>(bytes)));
  }

  // Half-close: tells the peer that nothing follows the sends started so far. Receiving goes on.
  detail::shutdown_send_operation shutdown_send() { return detail::shutdown_send_operation(*this); }

  // The polite close: half-closes, discards what the peer still sends until it has finished too,
  // and closes. Past `limit` it fails with timed_out. The stream is closed however it ends.
  detail::shutdown_operation shutdown(duration limit = std::chrono::seconds(5)) {
    return {*this, detail::deadline(limit)};
  }

  // Closes it so that a TCP peer gets a reset, and what has not been sent yet is dropped.
  void abort(std::source_location site = std::source_location::current());

  // Nothing until a TLS handshake is complete.
  [[nodiscard]] std::optional<tls_details> tls() const;

  // For TCP. Small sends go out at once unless no_delay is turned off.
  void set_no_delay(bool is_on);
  void set_keep_alive(std::chrono::seconds idle);  // probes a peer silent for so long; 0 for never

 protected:
  stream() = default;
  explicit stream(std::shared_ptr<detail::socket_core> core) noexcept
      : basic_socket(std::move(core)) {}

  // Takes over the descriptor of another, as a new kind of thing in the trace.
  stream(stream&& plain, detail::object_kind kind, std::source_location site);

  stream(stream&&) noexcept = default;
  stream& operator=(stream&&) noexcept = default;
  ~stream() = default;

  [[nodiscard]] detail::stream_core& parts() const {
    return static_cast<detail::stream_core&>(*core());
  }

 private:
  friend class detail::transport_base;
};

// A connected TCP or Unix socket. connect() and listener::accept() give one.
class stream_socket final : public stream {
 public:
  stream_socket() = default;

  // Takes over a connected socket from elsewhere, and makes it non-blocking and close-on-exec.
  explicit stream_socket(unique_descriptor connected,
                         std::source_location site = std::source_location::current());

  // For connect and accept.
  explicit stream_socket(std::shared_ptr<detail::socket_core> core) noexcept
      : stream(std::move(core)) {}
};

// Two Unix sockets that are connected to each other.
std::pair<stream_socket, stream_socket> socket_pair(
    std::source_location site = std::source_location::current());

}  // namespace orrery
