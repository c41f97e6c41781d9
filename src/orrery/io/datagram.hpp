// datagram_socket: whole packets, over UDP or a Unix socket.
#pragma once

#include <cstddef>
#include <cstdint>
#include <source_location>
#include <utility>

#include "orrery/io/payload.hpp"
#include "orrery/io/socket.hpp"

namespace orrery {

// The two bits of an IP packet by which routers tell of congestion (RFC 3168).
enum class ecn : std::uint8_t { not_capable, capable_1, capable_0, congested };

// What is known of a packet beside its bytes.
struct datagram {
  std::size_t size = 0;       // bytes that were stored
  std::size_t full_size = 0;  // bytes that it had
  address from;
  orrery::ecn ecn = ecn::not_capable;

  [[nodiscard]] bool is_truncated() const noexcept { return full_size > size; }
};

namespace detail {

// Each call either does its work, or ends the step.
class datagram_base : public socket_operation {
 protected:
  using socket_operation::socket_operation;
  datagram_base(datagram_base&&) noexcept = default;
  ~datagram_base() = default;

  bool try_receive(mutable_bytes room, datagram& packet);
  bool try_send(const_bytes bytes, const address& to, ecn mark);
};

template <class Payload>
class [[nodiscard("receive does nothing until you co_await it")]] receive_datagram_operation final
    : public carrier<datagram, datagram_base, Payload> {
 public:
  static constexpr bool fills_its_own_buffer = std::is_same_v<Payload, buffer_loan>;

  receive_datagram_operation(const std::shared_ptr<socket_core>& core, Payload payload)
      : receive_datagram_operation::carrier(core, std::move(payload)) {}

  [[nodiscard]] const char* label() const noexcept override { return trace::labels::receive; }

 private:
  void attempt() override {
    datagram packet;
    if (!this->try_receive(this->payload().room(), packet)) return;
    this->payload().set_size(packet.size);
    this->succeed(packet);
  }
};

template <class Payload>
class [[nodiscard("send does nothing until you co_await it")]] send_datagram_operation final
    : public carrier<void, datagram_base, Payload> {
 public:
  send_datagram_operation(const std::shared_ptr<socket_core>& core, Payload payload,
                          const address& to, ecn mark)
      : send_datagram_operation::carrier(core, std::move(payload)), to_(to), mark_(mark) {}

  [[nodiscard]] const char* label() const noexcept override { return trace::labels::send; }

 private:
  void attempt() override {
    if (this->try_send(this->payload().bytes(), to_, mark_)) this->succeed();
  }

  address to_;
  ecn mark_;
};

}  // namespace detail

// `room` and `bytes` are as for a stream.
class datagram_socket final : public basic_socket {
 public:
  datagram_socket() = default;

  // Binds at once, or throws std::system_error.
  explicit datagram_socket(const address& where,
                           std::source_location site = std::source_location::current());

  // Takes one packet, even into no room at all. What does not fit is lost, and the result says so.
  template <class Room>
  auto receive(Room&& room) {
    return detail::receive_datagram_operation(core(),
                                              detail::payload_to_fill(std::forward<Room>(room)));
  }

  // A packet goes whole or not at all.
  template <class Bytes>
  auto send_to(Bytes&& bytes, const address& to, ecn mark = ecn::not_capable) {
    return detail::send_datagram_operation(
        core(), detail::payload_to_send(std::forward<Bytes>(bytes)), to, mark);
  }

  // After this, send() goes to `peer`, and packets from anywhere else are dropped.
  void connect(const address& peer);

  template <class Bytes>
  auto send(Bytes&& bytes, ecn mark = ecn::not_capable) {
    return send_to(std::forward<Bytes>(bytes), address(), mark);
  }

  void set_broadcast(bool is_allowed);
};

}  // namespace orrery
