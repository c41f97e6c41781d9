// connection: a stream that can turn to TLS midway, and a manager that caps how many there are.
#pragma once

#include <cstddef>
#include <memory>
#include <source_location>
#include <string>
#include <string_view>
#include <utility>

#include "orrery/compose/race.hpp"
#include "orrery/io/connect.hpp"
#include "orrery/io/listener.hpp"
#include "orrery/io/tls_context.hpp"
#include "orrery/sync/semaphore.hpp"

namespace orrery {

class [[nodiscard("upgrade does nothing until you co_await it")]] upgrade_operation final
    : public transport_operation<> {
 public:
  upgrade_operation(const stream& over, tls_context context, std::string_view host)
      : operation(over), context_(std::move(context)), host_(host) {}

  [[nodiscard]] const char* label() const noexcept override { return "upgrade"; }

 private:
  void advance() override;
  void on_end() noexcept override;

  // Even then it has to close the connection.
  [[nodiscard]] bool starts_when_cancelled() const noexcept override { return true; }

  tls_context context_;
  std::string host_;
  bool has_begun_tls_ = false;
};

namespace detail {

template <class Opening>
class admit_operation;

// One place under a manager's limit, which is free again when the last pointer to this has gone.
class admission {
 public:
  explicit admission(std::shared_ptr<semaphore> places) noexcept : places_(std::move(places)) {}
  admission(const admission&) = delete;
  admission& operator=(const admission&) = delete;
  ~admission() { places_->release(); }

 private:
  std::shared_ptr<semaphore> places_;
};

}  // namespace detail

class connection final : public stream {
 public:
  connection() = default;
  explicit connection(stream_socket&& plain,
                      std::source_location site = std::source_location::current())
      : stream(std::move(plain), detail::object_kind::connection, site) {}

  // Waits for the operations started so far, and makes the TLS handshake. Those started later go
  // through TLS. A client names the host, as for a tls_stream. Unless it succeeds, the connection
  // is closed, so nothing that was meant for TLS goes out in the clear.
  upgrade_operation upgrade(const tls_context& context, std::string_view host = {}) {
    return {*this, context, host};
  }

 private:
  template <class>
  friend class detail::admit_operation;
};

namespace detail {

// A server that is full must still hear that its listener is closed.
inline auto wait_for_place(semaphore& places, const accept_operation& accept) {
  return race(places.acquire(), accept.watch_listener());
}
inline auto wait_for_place(semaphore& places, const operation_base& /*connect*/) {
  return places.acquire();
}

// First a place, and only then a socket: clients over the limit wait in the kernel's backlog.
template <class Opening>
class [[nodiscard("this does nothing until you co_await it")]] admit_operation final
    : public composite<connection> {
 public:
  admit_operation(std::shared_ptr<semaphore> places, Opening opening)
      : places_(std::move(places)), opening_(std::move(opening)) {}

  [[nodiscard]] const char* label() const noexcept override { return "admit"; }

 private:
  void advance(wake why) override {
    if (why == wake::start && !places_->try_acquire(site()))
      return continue_after(place_, wait_for_place(*places_, opening_));
    if (socket_.is_empty()) {
      if (!place_.is_empty()) static_cast<void>(place_.finish());
      admission_ = std::make_shared<admission>(places_);
      return continue_after(socket_, std::move(opening_));
    }
    connection admitted(socket_.finish(), site());
    admitted.parts().hold_until_closed(std::move(admission_));
    succeed(std::move(admitted));
  }
  void on_end() noexcept override { admission_.reset(); }

  std::shared_ptr<semaphore> places_;
  Opening opening_;
  std::shared_ptr<admission> admission_;
  child<decltype(wait_for_place(*places_, opening_))> place_;
  child<Opening> socket_;
};

// Or every file that includes this one would compile all three, even with a precompiled header.
extern template class admit_operation<accept_operation>;
extern template class admit_operation<connect_operation>;
extern template class admit_operation<dial_operation>;

}  // namespace detail

// It and its connections belong to one scheduler. They may outlive it.
class connection_manager {
 public:
  explicit connection_manager(std::size_t limit,
                              std::source_location site = std::source_location::current())
      : connection_manager({}, limit, site) {}
  connection_manager(std::string_view name, std::size_t limit,
                     std::source_location site = std::source_location::current());

  // Each waits in order for a place, which it holds until it fails or its connection is closed.
  auto accept(listener& from) { return detail::admit_operation(places_, from.accept()); }
  auto connect(const address& peer) {
    return detail::admit_operation(places_, orrery::connect(peer));
  }
  auto connect(std::string host, std::uint16_t port) {
    return detail::admit_operation(places_, orrery::connect(std::move(host), port));
  }

  // Places in use: by connections, and by an accept or connect that is under way.
  [[nodiscard]] std::size_t size() const { return limit_ - places_->available(); }
  [[nodiscard]] std::size_t limit() const noexcept { return limit_; }

 private:
  std::shared_ptr<semaphore> places_;
  std::size_t limit_;
};

}  // namespace orrery
