// TLS on one stream, as the transport sees it: calls that never block, and say what they wait for.
//
// It is an interface so that a program with only plain sockets links no OpenSSL.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "orrery/io/stream_core.hpp"

namespace orrery {

// What the two ends of a handshake have agreed on.
struct tls_details {
  std::string version;      // "TLSv1.3"
  std::string cipher;       // "TLS_AES_256_GCM_SHA384"
  std::string protocol;     // chosen by ALPN, or empty
  std::string server_name;  // that the client asked for by SNI, or empty
  std::string peer;         // the subject of the peer's verified certificate, "CN=alice", or empty
};

namespace detail {

class tls_session {
 public:
  virtual ~tls_session() = default;

  // Any of them may have to wait in either direction, and any goes on with an unfinished handshake.
  virtual io_step handshake() = 0;
  virtual io_step receive(mutable_bytes room) = 0;
  virtual io_step send(const_bytes bytes) = 0;
  virtual io_step send_close_notify() = 0;

  [[nodiscard]] virtual tls_details details() const = 0;
  [[nodiscard]] trace::security security() const noexcept { return security_; }

  // The peer has closed its socket in good order, with or without close_notify.
  [[nodiscard]] bool has_wire_ended() const noexcept { return has_wire_ended_; }

  // For the trace: the bytes of handshake that have crossed the wire since this was last called.
  using turn = std::pair<direction, std::size_t>;
  std::vector<turn> take_turns() noexcept { return std::exchange(turns_, {}); }

 protected:
  trace::security security_ = trace::security::handshaking;
  std::vector<turn> turns_;
  bool has_wire_ended_ = false;
};

}  // namespace detail
}  // namespace orrery
