#include "network.hpp"

#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <orrery/orrery.hpp>

namespace bench::network {
namespace {

using orrery::stream_socket;
using orrery::task;

task<std::tuple<stream_socket, stream_socket>> connect_through(orrery::listener& door) {
  co_return co_await orrery::when_all(orrery::connect(door.local_address()), door.accept());
}

task<> echo_back(int descriptor, std::uint64_t times) {
  stream_socket peer{orrery::unique_descriptor(descriptor)};
  for (std::array<char, 1024> room; times > 0; --times) {
    const std::size_t size = co_await peer.receive(room);
    co_await peer.send_all(std::span(room).first(size));
  }
  static_cast<void>(peer.release().release());
}

task<> ask_often(int descriptor, std::uint64_t times, std::uint64_t& done) {
  stream_socket peer{orrery::unique_descriptor(descriptor)};
  const message sent{};
  for (std::array<char, 1024> room; times > 0; --times) {
    co_await peer.send_all(sent);
    const std::size_t size = co_await peer.receive(room);
    done += size == sent.size() ? 1U : 0U;
  }
  static_cast<void>(peer.release().release());
}

struct tls_ends {
  orrery::tls_stream client;
  orrery::tls_stream server;
};

task<tls_ends> shake_hands(orrery::listener& door) {
  static const auto serving = orrery::tls_context::server({.identity = identity()});
  static const auto trusting = orrery::tls_context::client({.roots = identity().certificate});
  auto [near, far] = co_await connect_through(door);
  tls_ends ends{{std::move(near), trusting, "localhost"}, {std::move(far), serving}};
  co_await orrery::when_all(ends.client.handshake(), ends.server.handshake());
  co_return ends;
}

}  // namespace

const std::vector<std::pair<int, int>>& connections(std::size_t count) {
  static std::vector<std::pair<int, int>> made;
  if (made.size() >= count) return made;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
  orrery::run([count]() -> task<> {
    orrery::listener door(orrery::address::loopback());
    while (made.size() < count) {
      auto [near, far] = co_await connect_through(door);
      made.emplace_back(near.release().release(), far.release().release());
    }
  });
  return made;
}

const orrery::tls_identity& identity() {
  static const orrery::tls_identity made = orrery::make_certificate("localhost");
  return made;
}

std::uint64_t echo_with_orrery(std::uint64_t items, std::size_t count) {
  const auto pairs = std::span(connections(count)).first(count);
  std::uint64_t done = 0;
  orrery::run(orrery::with_scope([&](orrery::scope& all) -> task<> {
    for (const auto& [near, far] : pairs) {
      all.spawn(echo_back(far, items / count));
      all.spawn(ask_often(near, items / count, done));
    }
    co_return;
  }));
  return done;
}

// Level-triggered, with one read for each event: no call is made in vain.
std::uint64_t echo_with_epoll(std::uint64_t items, std::size_t count) {
  struct end {
    int descriptor;
    bool is_client;
    std::uint64_t left;
  };
  const orrery::unique_descriptor set(::epoll_create1(EPOLL_CLOEXEC));
  const message sent{};
  std::vector<end> ends;
  for (const auto& [near, far] : std::span(connections(count)).first(count)) {
    ends.push_back({near, true, items / count});
    ends.push_back({far, false, 0});
  }
  for (end& each : ends) {
    epoll_event wanted{EPOLLIN, {.ptr = &each}};
    ::epoll_ctl(set.get(), EPOLL_CTL_ADD, each.descriptor, &wanted);
    if (each.is_client) ::send(each.descriptor, sent.data(), sent.size(), MSG_NOSIGNAL);
  }
  std::uint64_t done = 0;
  std::array<epoll_event, 256> events;
  for (std::array<char, 1024> room; done < items;) {
    const int ready = ::epoll_wait(set.get(), events.data(), events.size(), -1);
    for (const epoll_event& event :
         std::span(events).first(static_cast<std::size_t>(std::max(ready, 0)))) {
      end& each = *static_cast<end*>(event.data.ptr);
      if (::recv(each.descriptor, room.data(), room.size(), 0) != std::ssize(sent)) return done;
      if (each.is_client) ++done;
      if (!each.is_client || --each.left > 0)
        ::send(each.descriptor, room.data(), sent.size(), MSG_NOSIGNAL);
    }
  }
  return done;
}

std::uint64_t tls_blocks_with_orrery(std::uint64_t items) {
  const auto pour = [items](orrery::stream& out) -> task<> {
    const std::vector<char> block(tls_block);
    for (std::uint64_t count = 0; count < items; ++count) co_await out.send_all(block);
  };
  const auto drink = [items](orrery::stream& in) -> task<std::uint64_t> {
    std::vector<char> block(tls_block);
    std::uint64_t count = 0;
    for (; count < items; ++count) co_await in.receive_exactly(block);
    co_return count;
  };
  return orrery::run([&]() -> task<std::uint64_t> {
    orrery::listener door(orrery::address::loopback());
    tls_ends ends = co_await shake_hands(door);
    co_return std::get<1>(co_await orrery::when_all(pour(ends.server), drink(ends.client)));
  });
}

std::uint64_t handshakes_with_orrery(std::uint64_t items) {
  return orrery::run([items]() -> task<std::uint64_t> {
    orrery::listener door(orrery::address::loopback());
    std::uint64_t count = 0;
    for (; count < items; ++count) co_await shake_hands(door);
    co_return count;
  });
}

}  // namespace bench::network
