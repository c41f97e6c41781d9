// What tests of sockets share: connected pairs, certificates, and counts of what must not leak.
#pragma once

#include <filesystem>
#include <iterator>
#include <string>
#include <utility>

#include "support/programs.hpp"
#include "support/runtime.hpp"

namespace orrery::testing {

inline std::ptrdiff_t open_descriptors() {
  // The first run of a process opens what a viewer attaches to, for good.
  if (detail::this_thread.scheduler == nullptr) run(yield());
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

struct both_ends {
  stream_socket near;
  stream_socket far;
};

inline task<both_ends> tcp_pair(address where = address::loopback()) {
  listener door(where);
  auto [near, far] = co_await when_all(connect(door.local_address()), door.accept());
  co_return both_ends{std::move(near), std::move(far)};
}

// More than any socket's buffers hold, in a pattern that shows a byte out of place.
inline std::string flood(char first = 'a', std::size_t size = std::size_t{1} << 20U) {
  std::string bytes(size, ' ');
  for (std::size_t index = 0; index < size; ++index)
    bytes[index] = static_cast<char>(first + static_cast<char>(index % 7));
  return bytes;
}

inline task<std::string> receive_to_end(stream& from) {
  std::string all;
  std::string room(65536, ' ');
  while (const std::size_t size = co_await from.receive(room)) all.append(room, 0, size);
  co_return all;
}

inline task<bool> is_at_end(stream& from) {
  const std::string rest = co_await receive_to_end(from);
  const bool is_empty = rest.empty();
  co_return is_empty;
}

inline task<std::string> receive_text(stream& from, std::size_t size) {
  std::string text(size, ' ');
  co_await from.receive_exactly(text);
  co_return text;
}

template <class Work>
task<std::error_code> error_of(Work work) {
  co_return (co_await as_result(std::move(work))).error();
}

// The same for an operation that the caller wants to look at afterwards.
template <class Op>
task<std::error_code> error_of_kept(Op& kept) {
  try {
    co_await kept;
  } catch (const std::system_error& error) {
    co_return error.code();
  }
  co_return std::error_code();
}

template <class Work>
task<std::string> message_of(Work work) {
  co_return (co_await as_result(std::move(work))).message();
}

// An authority, and a server for "localhost" that it vouches for through an intermediate.
struct test_pki {
  tls_identity root = make_certificate("Test root", {.is_authority = true});
  tls_identity middle =
      make_certificate("Test intermediate", {.issuer = &root, .is_authority = true});
  tls_identity server = make_certificate("localhost", {.issuer = &middle});
  tls_context serving = tls_context::server({.identity = server});
  tls_context trusting = tls_context::client({.roots = root.certificate});
};

inline const test_pki& pki() {
  static const test_pki made;
  return made;
}

// Two connections over a Unix pair, inside TLS if asked.
inline task<std::pair<connection, connection>> connection_pair(bool is_secure) {
  auto [near, far] = socket_pair();
  std::pair ends{connection(std::move(near)), connection(std::move(far))};
  if (is_secure)
    co_await when_all(ends.first.upgrade(pki().trusting, "localhost"),
                      ends.second.upgrade(pki().serving));
  co_return ends;
}

}  // namespace orrery::testing

// Catch's macros evaluate their argument in places where a coroutine can't suspend.
#define CHECK_AWAITED(work, expected)     \
  do {                                    \
    const auto awaited = co_await (work); \
    CHECK(awaited == (expected));         \
  } while (false)
