#include "orrery/io/address.hpp"

#include <arpa/inet.h>
#include <net/if.h>
#include <netdb.h>
#include <sys/un.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace orrery {
namespace {

constexpr std::size_t port_offset = offsetof(sockaddr_in, sin_port);
constexpr std::size_t path_offset = offsetof(sockaddr_un, sun_path);
static_assert(port_offset == offsetof(sockaddr_in6, sin6_port));

template <class Native>
address address_of(const Native& native, std::size_t size = sizeof(Native)) {
  return {reinterpret_cast<const sockaddr*>(&native), size};
}

}  // namespace

address::address(const sockaddr* native, std::size_t size) noexcept
    : size_(static_cast<std::uint32_t>(std::min(size, sizeof(sockaddr_un)))) {
  static_assert(sizeof storage_ > sizeof(sockaddr_un));
  std::memcpy(storage_.data(), native, size_);
}

address::address(std::string_view ip, std::uint16_t port) {
  const std::optional<address> parsed = parse(ip, port);
  if (!parsed) {
    throw std::invalid_argument(fmt::format(
        "orrery: \"{}\" is not an IP address. For a name, use resolve() or connect(name, port).",
        ip));
  }
  *this = *parsed;
}

std::optional<address> address::parse(std::string_view ip, std::uint16_t port) {
  if (ip.find('\0') != std::string_view::npos) return std::nullopt;
  sockaddr_in four{AF_INET, htons(port), {}, {}};
  if (::inet_pton(AF_INET, std::string(ip).c_str(), &four.sin_addr) == 1) return address_of(four);

  sockaddr_in6 six{AF_INET6, htons(port), 0, {}, 0};
  if (const std::size_t mark = ip.find('%'); mark != std::string_view::npos) {
    six.sin6_scope_id = ::if_nametoindex(std::string(ip.substr(mark + 1)).c_str());
    if (six.sin6_scope_id == 0) return std::nullopt;
    ip = ip.substr(0, mark);
  }
  if (::inet_pton(AF_INET6, std::string(ip).c_str(), &six.sin6_addr) == 1) return address_of(six);
  return std::nullopt;
}

address address::local(std::string_view path) {
  sockaddr_un native{AF_UNIX, {}};
  if (path.empty() || path.size() >= sizeof native.sun_path) {
    throw std::invalid_argument(
        fmt::format("orrery: the path of a Unix socket has from 1 to {} bytes, and \"{}\" has {}.",
                    sizeof native.sun_path - 1, path, path.size()));
  }
  path.copy(native.sun_path, path.size());
  // A name that begins with a zero is abstract: it is no file, and has no zero at its end.
  return address_of(native, path_offset + path.size() + (path.front() == '\0' ? 0 : 1));
}

address::family address::kind() const noexcept {
  switch (native()->sa_family) {
    case AF_INET: return family::ipv4;
    case AF_INET6: return family::ipv6;
    case AF_UNIX: return family::local;
    default: return family::none;
  }
}

std::uint16_t address::port() const noexcept {
  std::uint16_t stored = 0;
  if (kind() != family::local) std::memcpy(&stored, &storage_[port_offset], sizeof stored);
  return ntohs(stored);
}

address address::with_port(std::uint16_t port) const noexcept {
  address changed = *this;
  const std::uint16_t stored = htons(port);
  if (kind() == family::ipv4 || kind() == family::ipv6)
    std::memcpy(&changed.storage_[port_offset], &stored, sizeof stored);
  return changed;
}

std::string address::host() const {
  if (size_ <= path_offset) return "";
  if (kind() == family::local) {
    const char* path = &storage_[path_offset];
    return *path != '\0' ? std::string(path) : std::string(path, size_ - path_offset);
  }
  std::array<char, NI_MAXHOST> text{};
  ::getnameinfo(native(), size_, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  return text.data();
}

std::string address::to_string() const {
  if (kind() == family::ipv4) return fmt::format("{}:{}", host(), port());
  if (kind() == family::ipv6) return fmt::format("[{}]:{}", host(), port());
  std::string path = host();
  if (path.empty()) return "(unnamed)";
  if (path.front() == '\0') path.front() = '@';
  return path;
}

bool address::operator==(const address& other) const noexcept {
  return size_ == other.size_ && storage_ == other.storage_;
}

}  // namespace orrery
