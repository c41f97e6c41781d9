// transport_operation: one operation, in one slot, that drives a stream by itself.
//
// It is the capability on which a protocol is written once for plain and TLS streams alike, chosen
// at run time, with no child operation and no allocation. The built-in transfers are written on it
// too.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "orrery/core/pinned.hpp"
#include "orrery/io/stream_core.hpp"

namespace orrery {

class stream;
using trace::direction;

namespace detail {

class transport_base : public socket_operation {
 protected:
  // It refers to the socket and not to the handle, which may move.
  explicit transport_base(const stream& over);
  transport_base(transport_base&&) noexcept = default;
  ~transport_base() = default;

  // One bounded step, as operation::drive. It is called again for as long as it has not ended, so
  // keep in members how far it has come.
  virtual void advance() = 0;

  // Each of these either does its work, or else ends the step: it has armed what it needs or failed
  // the operation, and gives nothing or false. Then return from advance().
  //
  // The first use of a direction queues for its lease, which is held until the operation ends.

  std::optional<std::size_t> try_receive(mutable_bytes room);  // 0 at the end of the stream
  std::optional<std::size_t> try_send(const_bytes bytes);

  // These go on from `done`, and add to it.
  bool try_receive_exactly(mutable_bytes room, std::size_t& done);
  bool try_send_all(const_bytes bytes, std::size_t& done);

  bool try_lease(direction way);
  bool try_lease_both();  // call it first in a request, so that the response is surely its own
  bool try_shutdown_send();
  bool try_handshake();

  void release(direction way) noexcept;

  // From now on, the operation fails with timed_out if it is still waiting at `deadline`.
  void set_deadline(time_point deadline) noexcept { deadline_ = deadline; }

  [[nodiscard]] stream_core& core() const noexcept {
    return static_cast<stream_core&>(socket_operation::core());
  }
  void on_end() noexcept override;

 private:
  friend class stream_core;

  void attempt() final;
  void join_line(direction way) noexcept;
  [[nodiscard]] bool holds(direction way) noexcept;
  bool wait_for_turn() noexcept;
  void look_again() noexcept;
  bool may_call(direction way);
  bool may_send();
  bool settle(const io_step& step);
  void note_handshake() noexcept;
  void trace_lease(direction way) noexcept;
  lease& lease_of(direction way) noexcept { return leases_[static_cast<std::size_t>(way)]; }

  std::array<lease, 2> leases_;
  pinned<wait_queue> turn_;  // where it waits until it is first in line
  time_point deadline_ = time_point::max();
  int calls_left_ = 0;  // below zero once the step has asked for one too many
  bool is_mid_message_ = false;
};

}  // namespace detail

template <class T = void>
using transport_operation = operation<T, detail::transport_base>;

}  // namespace orrery
