// Echo over loopback TCP, and TLS: with Orrery, with Asio, and with a bare epoll loop.
//
// Clients and server share the one thread, so a figure is the whole cost of both ends.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <orrery/io/certificate.hpp>
#include <utility>
#include <vector>

namespace bench::network {

using message = std::array<char, 64>;
inline constexpr std::size_t tls_block = std::size_t{64} * 1024;

// Both ends of that many connections, non-blocking and without delay. They are made once, so that
// no round pays for connecting. The caller borrows them.
const std::vector<std::pair<int, int>>& connections(std::size_t count);

// For "localhost", and signed by itself.
const orrery::tls_identity& identity();

// An item is one message there and back. Each connection takes an equal share.
std::uint64_t echo_with_orrery(std::uint64_t items, std::size_t count);
std::uint64_t echo_with_asio(std::uint64_t items, std::size_t count);
std::uint64_t echo_with_epoll(std::uint64_t items, std::size_t count);

template <auto Echo, std::size_t Count>
std::uint64_t over(std::uint64_t items) {
  return Echo(items, Count);
}

// An item is one block, one way.
std::uint64_t tls_blocks_with_orrery(std::uint64_t items);
std::uint64_t tls_blocks_with_asio(std::uint64_t items);

// An item is a new connection, and a full handshake in which the client checks the certificate.
std::uint64_t handshakes_with_orrery(std::uint64_t items);
std::uint64_t handshakes_with_asio(std::uint64_t items);

}  // namespace bench::network
