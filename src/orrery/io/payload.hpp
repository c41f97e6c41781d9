// Where a transfer's bytes are: in memory that it borrows, in a container that it owns, or in a
// unique_buffer. An operation is written once, over any of the three.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "orrery/io/buffer_loan.hpp"
#include "orrery/io/bytes.hpp"

namespace orrery::detail {

// Has the shape of a buffer_loan, with nothing to lend.
template <class Storage>
class plain_payload {
 public:
  template <class Given>
  explicit plain_payload(std::in_place_t /*tag*/, Given&& given)
      : storage_(std::forward<Given>(given)) {}

  [[nodiscard]] const_bytes bytes() const noexcept { return storage_; }
  [[nodiscard]] mutable_bytes room() const noexcept { return storage_; }

  void begin(operation_base& /*borrower*/) noexcept {}
  void end() noexcept {}
  void set_size(std::size_t /*filled*/) noexcept {}
  void take_ownership() noexcept {}

 private:
  Storage storage_;
};

template <class Given>
inline constexpr bool is_unique_buffer =
    std::is_same_v<std::remove_reference_t<Given>, unique_buffer>;

// A temporary is moved in, because an operation in a set outlives the expression that started it.
template <class Given>
auto payload_to_send(Given&& given) {
  if constexpr (is_unique_buffer<Given>) {
    return buffer_loan(std::forward<Given>(given));
  } else if constexpr (temporary_container<Given>) {
    return plain_payload<std::remove_cvref_t<Given>>(std::in_place, std::forward<Given>(given));
  } else {
    static_assert(std::is_constructible_v<const_bytes, Given>,
                  "send takes text, a unique_buffer, or an array, vector or span of bytes");
    return plain_payload<const_bytes>(std::in_place, given);
  }
}

template <class Given>
auto payload_to_fill(Given&& given) {
  if constexpr (std::is_same_v<Given, unique_buffer&>) {
    return buffer_loan(given);
  } else {
    static_assert(
        std::is_constructible_v<mutable_bytes, Given>,
        "receive takes a variable to fill: a unique_buffer, or a string, array, vector or "
        "span of bytes that is neither const nor a temporary");
    return plain_payload<mutable_bytes>(std::in_place, given);
  }
}

// An operation that derives from Base, gives a T, and carries a payload.
template <class T, class Base, class Payload>
class carrier : public Base {
 public:
  using value_type = T;

  stored<T> take_value() { return std::move(value_); }
  void take_ownership() noexcept { payload_.take_ownership(); }

  void check_target(const unique_buffer& target) const
    requires std::is_same_v<Payload, buffer_loan>
  {
    payload_.check_target(target);
  }
  void hand_back(unique_buffer& target) noexcept
    requires std::is_same_v<Payload, buffer_loan>
  {
    payload_.hand_back(target);
  }

 protected:
  template <class Socket>
  carrier(const Socket& socket, Payload payload) : Base(socket), payload_(std::move(payload)) {}
  carrier(carrier&&) noexcept = default;
  ~carrier() = default;

  Payload& payload() noexcept { return payload_; }
  void succeed(stored<T> value = {}) noexcept {
    value_ = std::move(value);
    this->publish_success();
  }

  void on_start() override { payload_.begin(*this); }

 private:
  void on_end() noexcept final {
    Base::on_end();
    payload_.end();
  }
  [[nodiscard]] bool yields_value() const noexcept final { return !std::is_void_v<T>; }

  Payload payload_;
  stored<T> value_{};
};

}  // namespace orrery::detail
