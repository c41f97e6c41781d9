// connect: to an address, to the first of several that answers, or to a host by its name.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "orrery/compose/timeout.hpp"
#include "orrery/io/resolve.hpp"
#include "orrery/io/stream.hpp"
#include "orrery/sets/composite.hpp"

namespace orrery {

// Until its result is taken, it owns the new socket. So if it is abandoned, that is closed.
class [[nodiscard("connect does nothing until you co_await it")]] connect_operation final
    : public operation<stream_socket, detail::socket_operation> {
 public:
  connect_operation(const address& peer, std::source_location site);

  [[nodiscard]] const char* label() const noexcept override { return trace::labels::connect; }

 private:
  void on_start() override;
  void attempt() override;
  void on_end() noexcept override;

  address peer_;
};

// The lookup, and then each attempt, is its hidden child.
class [[nodiscard("connect does nothing until you co_await it")]] dial_operation final
    : public composite<stream_socket> {
 public:
  dial_operation(std::string host, std::uint16_t port, std::source_location site) noexcept
      : host_(std::move(host)), port_(port), made_at_(site) {}
  dial_operation(std::vector<address> peers, std::source_location site);

  [[nodiscard]] const char* label() const noexcept override { return "dial"; }

 private:
  void advance(wake why) override;
  void try_next();

  std::string host_;
  std::uint16_t port_ = 0;
  std::source_location made_at_;
  std::vector<address> peers_;
  std::size_t tried_ = 0;
  std::string troubles_;
  child<resolve_operation> lookup_;
  child<detail::wrapper<detail::timeout_logic, connect_operation>> attempt_;
};

inline connect_operation connect(const address& peer,
                                 std::source_location site = std::source_location::current()) {
  return {peer, site};
}

// These try each address in turn, and give each but the last three seconds. If none answers, the
// error has the last one's code, and its message names them all.
inline dial_operation connect(std::vector<address> peers,
                              std::source_location site = std::source_location::current()) {
  return {std::move(peers), site};
}
inline dial_operation connect(
    std::string host, std::uint16_t port,
    std::source_location site = std::source_location::current()) noexcept {
  return {std::move(host), port, site};
}

}  // namespace orrery
