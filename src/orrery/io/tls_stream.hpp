// tls_stream: a stream that is inside TLS from its first byte.
#pragma once

#include <source_location>
#include <string_view>

#include "orrery/io/stream.hpp"
#include "orrery/io/tls_context.hpp"

namespace orrery {

class [[nodiscard("handshake does nothing until you co_await it")]] handshake_operation final
    : public transport_operation<> {
 public:
  explicit handshake_operation(const stream& over) : operation(over) {}

  [[nodiscard]] const char* label() const noexcept override { return "handshake"; }

 private:
  void advance() override;
};

// If the peer's bytes stop without TLS's own farewell, close_notify, a receive fails with
// errc::truncated. So end with shutdown(), which sends ours: close() and the destructor don't.
class tls_stream final : public stream {
 public:
  tls_stream() = default;

  // A client gives the name or the address that the server's certificate must have.
  tls_stream(stream_socket&& plain, const tls_context& context, std::string_view host = {},
             std::source_location site = std::source_location::current());

  // Fails with errc::certificate_refused or errc::tls_failed, and says why. The first transfer
  // would do it too, but this way it can have a deadline and an error of its own.
  handshake_operation handshake() { return handshake_operation(*this); }
};

}  // namespace orrery
