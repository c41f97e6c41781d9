// The operations that every stream has. Each is a few lines on transport.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "orrery/io/payload.hpp"
#include "orrery/io/transport.hpp"

namespace orrery::detail {

enum class extent : std::uint8_t { some, all };

// It gives a count only where that is news.
template <direction Way, extent Extent, class Payload>
class [[nodiscard("a transfer does nothing until you co_await it")]] transfer_operation final
    : public carrier<std::conditional_t<Extent == extent::some, std::size_t, void>, transport_base,
                     Payload> {
 public:
  static constexpr bool fills_its_own_buffer =
      Way == direction::receive && std::is_same_v<Payload, buffer_loan>;

  transfer_operation(const stream& over, Payload payload)
      : transfer_operation::carrier(over, std::move(payload)) {}

  [[nodiscard]] const char* label() const noexcept override {
    if (Way == direction::send) return Extent == extent::all ? "send_all" : trace::labels::send;
    return Extent == extent::all ? "receive_exactly" : trace::labels::receive;
  }

  // The bytes moved so far, and in the end however it ended.
  [[nodiscard]] std::size_t transferred() const noexcept { return transferred_; }

 private:
  void on_start() override {
    transfer_operation::carrier::on_start();
    if constexpr (Way == direction::receive) {
      // A unique_buffer that is to be filled exactly says by its size how far.
      room_ = this->payload().room();
      if (Extent == extent::all) room_ = room_.first(this->payload().bytes().size());
    }
  }

  void advance() override {
    const bool is_done = Extent == extent::all ? move_all() : move_some();
    if (Way == direction::receive && (is_done || transferred_ > 0))
      this->payload().set_size(transferred_);
    if (!is_done) return;
    if constexpr (Extent == extent::some) {
      this->succeed(transferred_);
    } else {
      this->succeed();
    }
  }

  bool move_all() {
    if (Way == direction::receive) return this->try_receive_exactly(room_, transferred_);
    return this->try_send_all(this->payload().bytes(), transferred_);
  }

  bool move_some() {
    const auto count = Way == direction::receive ? this->try_receive(room_)
                                                 : this->try_send(this->payload().bytes());
    transferred_ = count.value_or(0);
    return count.has_value();
  }

  mutable_bytes room_;
  std::size_t transferred_ = 0;
};

template <direction Way, extent Extent, class Payload>
auto make_transfer(const stream& over, Payload payload) {
  return transfer_operation<Way, Extent, Payload>(over, std::move(payload));
}

class [[nodiscard(
    "shutdown_send does nothing until you co_await it")]] shutdown_send_operation final
    : public transport_operation<> {
 public:
  explicit shutdown_send_operation(const stream& over) : operation(over) {}

  [[nodiscard]] const char* label() const noexcept override { return "shutdown_send"; }

 private:
  void advance() override {
    if (try_shutdown_send()) succeed();
  }
};

class [[nodiscard("shutdown does nothing until you co_await it")]] shutdown_operation final
    : public transport_operation<> {
 public:
  shutdown_operation(const stream& over, deadline limit) : operation(over), limit_(limit) {}

  [[nodiscard]] const char* label() const noexcept override { return "shutdown"; }

 private:
  void on_start() override { set_deadline(limit_.resolve()); }
  void advance() override;
  void on_end() noexcept override;
  [[nodiscard]] bool starts_when_cancelled() const noexcept override { return true; }

  deadline limit_;
  bool has_said_goodbye_ = false;
};

}  // namespace orrery::detail
