// A stream of bytes in both directions, plain or inside TLS, and the leases that keep order on it.
//
// One operation at a time holds the lease of a direction, from its first byte to its last. That is
// all that keeps two messages from interleaving.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>

#include "orrery/io/bytes.hpp"
#include "orrery/io/socket_core.hpp"

namespace orrery::detail {

class tls_session;
class transport_base;

// What came of one call: a count of bytes, a wait, or a failure.
struct io_step {
  std::size_t count = 0;
  std::optional<readiness> wait;
  std::error_code error;
  std::exception_ptr exception;  // instead of `error`, where a code does not say enough
  bool is_unfinished = false;    // it stopped only to let others run, so no edge will follow `wait`

  [[nodiscard]] bool is_done() const noexcept { return !wait && !error && !exception; }
};

// An operation's place in the line for one direction. The first in line holds the lease.
struct lease : list_link<lease> {
  lease() = default;
  lease(lease&& /*not_yet_in_line*/) noexcept {}

  transport_base* claimant = nullptr;
  bool is_traced = false;
};

class stream_core final : public socket_core {
 public:
  stream_core(object_kind kind, unique_descriptor descriptor, bool is_tcp,
              std::source_location site);
  ~stream_core();

  // The descriptor itself, beneath any TLS. A count of 0 from receive is the end of the stream.
  io_step receive_plain(mutable_bytes room);
  io_step send_plain(const_bytes bytes);

  // Closes this one, and gives a core of another kind that goes on where it left off.
  std::shared_ptr<stream_core> hand_over(object_kind kind, std::source_location site);

  void begin_tls(std::unique_ptr<tls_session> session) noexcept;
  [[nodiscard]] tls_session* tls() const noexcept { return tls_.get(); }
  void set_security(trace::security to) noexcept;

  // Changes when what came before can't be mixed with what comes after: at an upgrade, or the
  // close.
  [[nodiscard]] std::uint64_t generation() const noexcept { return generation_; }

  // Keeps this until the stream is closed: its place under a connection_manager's limit.
  void hold_until_closed(std::shared_ptr<void> admission);

 private:
  friend class transport_base;

  struct side {
    list<lease> line;
    trace::direction_state state = trace::direction_state::open;
  };

  side& operator[](direction way) noexcept { return sides_[static_cast<std::size_t>(way)]; }
  void end_direction(direction way, trace::direction_state how) noexcept;
  [[nodiscard]] bool is_free_to_move() const noexcept override;
  void on_close() noexcept override;
  void describe_parts() noexcept override;

  std::array<side, 2> sides_;
  std::unique_ptr<tls_session> tls_;
  std::shared_ptr<void> admission_;
  std::uint64_t generation_ = 0;
  trace::security security_ = trace::security::plain;
  std::atomic<bool> is_managed_{false};
  bool is_tcp_;
};

}  // namespace orrery::detail
