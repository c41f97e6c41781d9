// Where a socket is: an IPv4 or IPv6 address with a port, or the path of a Unix socket.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

struct sockaddr;

namespace orrery {

class address {
 public:
  enum class family : std::uint8_t { none, ipv4, ipv6, local };

  address() = default;

  // From numbers: "192.0.2.7", "::1" or "fe80::1%eth0". For a name, use resolve(). Throws
  // std::invalid_argument, where parse() gives nothing.
  address(std::string_view ip, std::uint16_t port);
  [[nodiscard]] static std::optional<address> parse(std::string_view ip, std::uint16_t port);

  // This machine alone. A listener that is given port 0 takes any free one.
  [[nodiscard]] static address loopback(std::uint16_t port = 0) { return {"127.0.0.1", port}; }

  // A Unix socket. Throws std::invalid_argument for a path that is empty or too long for one.
  [[nodiscard]] static address local(std::string_view path);

  [[nodiscard]] family kind() const noexcept;
  [[nodiscard]] std::uint16_t port() const noexcept;  // 0 for a Unix socket
  [[nodiscard]] address with_port(std::uint16_t port) const noexcept;
  [[nodiscard]] std::string host() const;       // the numbers, or the path
  [[nodiscard]] std::string to_string() const;  // "127.0.0.1:80", "[::1]:80", or the path

  bool operator==(const address& other) const noexcept;

  // For system calls.
  address(const sockaddr* native, std::size_t size) noexcept;
  [[nodiscard]] const sockaddr* native() const noexcept {
    return reinterpret_cast<const sockaddr*>(storage_.data());
  }
  [[nodiscard]] std::uint32_t native_size() const noexcept { return size_; }

 private:
  alignas(std::uint32_t) std::array<char, 112> storage_{};  // a sockaddr_un is the largest
  std::uint32_t size_ = 0;
};

}  // namespace orrery

template <>
struct fmt::formatter<orrery::address> : formatter<string_view> {
  auto format(const orrery::address& where, format_context& out) const {
    return formatter<string_view>::format(where.to_string(), out);
  }
};
