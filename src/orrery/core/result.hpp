// The outcome of a piece of work, held as a value: what it returned, or why it did not.
#pragma once

#include <optional>
#include <source_location>
#include <string>
#include <system_error>
#include <type_traits>
#include <utility>
#include <variant>

#include "orrery/core/ending.hpp"

namespace orrery {

// Stands for the value of work that returns void, where a tuple or an optional needs one.
using nothing = std::monostate;

template <class T>
using stored = std::conditional_t<std::is_void_v<T>, nothing, T>;

template <class T = void>
class [[nodiscard]] result {
 public:
  result() = default;
  result(detail::ending how, std::optional<stored<T>> value)
      : ending_(std::move(how)), value_(std::move(value)) {}

  [[nodiscard]] orrery::outcome outcome() const noexcept { return ending_.result(); }
  [[nodiscard]] bool has_value() const noexcept { return ending_.succeeded(); }
  [[nodiscard]] bool failed() const noexcept { return ending_.failed(); }
  [[nodiscard]] bool cancelled() const noexcept { return outcome() == orrery::outcome::cancelled; }
  explicit operator bool() const noexcept { return has_value(); }

  // Of a failure: its code if it has one, and what it says.
  [[nodiscard]] std::error_code error() const noexcept { return ending_.code(); }
  [[nodiscard]] std::string message() const { return ending_.message(); }

  // The value, or else throws what awaiting the work itself would have thrown.
  std::add_lvalue_reference_t<T> value(
      std::source_location site = std::source_location::current()) & {
    ending_.check(site);
    if constexpr (!std::is_void_v<T>) return *value_;
  }
  T value(std::source_location site = std::source_location::current()) && {
    ending_.check(site);
    if constexpr (!std::is_void_v<T>) return std::move(*value_);
  }

  // Empty if the work was cancelled. Throws if it failed.
  std::optional<stored<T>>& unless_cancelled() {
    if (failed()) ending_.raise({});
    return value_;
  }

  [[nodiscard]] const detail::ending& ending() const noexcept { return ending_; }

 private:
  detail::ending ending_;
  std::optional<stored<T>> value_;
};

}  // namespace orrery
