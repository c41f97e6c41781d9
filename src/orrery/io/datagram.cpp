#include "orrery/io/datagram.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace orrery {
namespace {

constexpr int ecn_bits = 3;

// Room for the traffic class of both IP versions: a packet from or to a mapped address has IPv4's.
struct alignas(cmsghdr) control_data {
  std::array<char, 2 * CMSG_SPACE(sizeof(int))> bytes{};
};

std::shared_ptr<detail::socket_core> bind_for_datagrams(const address& where,
                                                        std::source_location site) {
  unique_descriptor socket = detail::open_socket(where, SOCK_DGRAM);
  if (where.kind() != address::family::local)
    detail::set_option(socket.get(), IPPROTO_IP, IP_RECVTOS, 1);
  if (where.kind() == address::family::ipv6) {
    detail::set_option(socket.get(), IPPROTO_IPV6, IPV6_RECVTCLASS, 1);
    detail::set_option(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, 0);
  }
  return std::make_shared<detail::bound_core>(detail::object_kind::datagram_socket,
                                              std::move(socket), where, site);
}

ecn ecn_of(msghdr& message) {
  int traffic_class = 0;
  for (cmsghdr* each = CMSG_FIRSTHDR(&message); each != nullptr;
       each = CMSG_NXTHDR(&message, each)) {
    if (each->cmsg_level == IPPROTO_IP && each->cmsg_type == IP_TOS)
      traffic_class = *CMSG_DATA(each);
    if (each->cmsg_level == IPPROTO_IPV6 && each->cmsg_type == IPV6_TCLASS)
      std::memcpy(&traffic_class, CMSG_DATA(each), sizeof traffic_class);
    // A Unix peer may pass descriptors unasked, and the kernel has already opened them for us.
    if (each->cmsg_level == SOL_SOCKET && each->cmsg_type == SCM_RIGHTS) {
      for (std::size_t at = 0; CMSG_LEN(at + sizeof(int)) <= each->cmsg_len; at += sizeof(int)) {
        int passed = -1;
        std::memcpy(&passed, CMSG_DATA(each) + at, sizeof passed);
        const unique_descriptor unwanted(passed);
      }
    }
  }
  return static_cast<ecn>(traffic_class & ecn_bits);
}

// The kernel takes the one that fits the packet, and passes over the other.
void add_ecn(msghdr& message, control_data& control, ecn mark) {
  message.msg_control = control.bytes.data();
  message.msg_controllen = control.bytes.size();
  const int traffic_class = static_cast<int>(mark);
  cmsghdr* each = CMSG_FIRSTHDR(&message);
  for (const auto& [level, type] :
       {std::pair<int, int>(IPPROTO_IP, IP_TOS), {IPPROTO_IPV6, IPV6_TCLASS}}) {
    each->cmsg_len = CMSG_LEN(sizeof traffic_class);
    each->cmsg_level = level;
    each->cmsg_type = type;
    std::memcpy(CMSG_DATA(each), &traffic_class, sizeof traffic_class);
    each = CMSG_NXTHDR(&message, each);
  }
}

}  // namespace

datagram_socket::datagram_socket(const address& where, std::source_location site)
    : basic_socket(bind_for_datagrams(where, site)) {}

void datagram_socket::connect(const address& peer) {
  detail::checked(::connect(open_descriptor(), peer.native(), peer.native_size()),
                  "choosing the peer of a datagram socket");
}

void datagram_socket::set_broadcast(bool is_allowed) {
  set_option(SOL_SOCKET, SO_BROADCAST, is_allowed ? 1 : 0);
}

bool detail::datagram_base::try_receive(mutable_bytes room, datagram& packet) {
  sockaddr_storage from{};
  iovec part{room.data(), room.size()};
  control_data control;
  msghdr message{&from, sizeof from, &part, 1, control.bytes.data(), control.bytes.size(), 0};
  // With MSG_TRUNC the count is the packet's own, whether it fits or not.
  const ssize_t count = ::recvmsg(descriptor(), &message, MSG_TRUNC | MSG_CMSG_CLOEXEC);
  if (count < 0) {
    wait_or_fail(readiness::readable);
    return false;
  }
  const auto full_size = static_cast<std::size_t>(count);
  packet = {std::min(full_size, room.size()), full_size,
            address(reinterpret_cast<const sockaddr*>(&from), message.msg_namelen),
            ecn_of(message)};
  note_bytes(direction::receive, packet.size);
  return true;
}

bool detail::datagram_base::try_send(const_bytes bytes, const address& to, ecn mark) {
  iovec part{const_cast<std::byte*>(bytes.data()), bytes.size()};
  msghdr message{nullptr, to.native_size(), &part, 1, nullptr, 0, 0};
  if (to.kind() != address::family::none) message.msg_name = const_cast<sockaddr*>(to.native());
  control_data control;
  if (mark != ecn::not_capable) add_ecn(message, control, mark);
  if (::sendmsg(descriptor(), &message, MSG_NOSIGNAL) >= 0) {
    note_bytes(direction::send, bytes.size());
    return true;
  }
  // It is the receiver's queue that is full, and only a socket connected to it would hear of room.
  if (errno == EAGAIN && to.kind() == address::family::local) {
    back_off(last_error());
  } else {
    wait_or_fail(readiness::writable);
  }
  return false;
}

}  // namespace orrery
