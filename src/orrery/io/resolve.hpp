// resolve: from a host's name to its addresses.
//
// The system's lookup blocks, and can't be interrupted. So it runs on a thread that owns all it
// touches, and a cancelled resolve just walks away: this is the one operation that is not drained.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "orrery/core/operation.hpp"
#include "orrery/io/address.hpp"

namespace orrery {
namespace detail {
class lookup;
}

class [[nodiscard("resolve does nothing until you co_await it")]] resolve_operation final
    : public operation<std::vector<address>> {
 public:
  resolve_operation(std::string host, std::uint16_t port) noexcept
      : host_(std::move(host)), port_(port) {}

  [[nodiscard]] const char* label() const noexcept override { return trace::labels::resolve; }

 private:
  void drive(wake why) override;

  std::string host_;
  std::uint16_t port_;
  std::shared_ptr<detail::lookup> lookup_;
};

// Gives at least one address, in the order to try them, or fails with errc::unknown_host. An
// address in numbers is ready at once.
inline resolve_operation resolve(std::string host, std::uint16_t port) noexcept {
  return {std::move(host), port};
}

}  // namespace orrery
