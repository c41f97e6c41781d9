// Views of memory for I/O, so that a string, an array or a vector can be passed as it is.
#pragma once

#include <cstddef>
#include <iterator>
#include <span>
#include <string_view>
#include <type_traits>

namespace orrery {
class const_bytes;
class mutable_bytes;
}  // namespace orrery

template <>
inline constexpr bool std::ranges::enable_borrowed_range<orrery::const_bytes> = true;
template <>
inline constexpr bool std::ranges::enable_borrowed_range<orrery::mutable_bytes> = true;

namespace orrery {
namespace detail {

template <class Range>
using element_of = std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>;

template <class Range>
concept byte_range = requires(Range& range) {
  std::size(range);
  requires sizeof(element_of<Range>) == 1 && std::is_trivial_v<element_of<Range>>;
};

// A string, a vector or an array that is about to be destroyed. A view of one would dangle.
template <class Range>
concept temporary_container = byte_range<Range> && !std::is_lvalue_reference_v<Range> &&
                              !std::ranges::enable_borrowed_range<std::remove_cvref_t<Range>>;

}  // namespace detail

// Bytes to send or to write.
class const_bytes : public std::span<const std::byte> {
 public:
  const_bytes() = default;

  // A string literal, without the zero at its end. An array with other zeros is no text, and is
  // whole.
  template <std::size_t Size>
  const_bytes(const char (&text)[Size]) noexcept
      : const_bytes(std::string_view(
            text, Size - (std::string_view(text, Size).find('\0') == Size - 1 ? 1 : 0))) {}

  template <detail::byte_range Range>
    requires(!std::is_same_v<std::remove_extent_t<std::remove_reference_t<Range>>, const char>)
  const_bytes(Range&& range) noexcept
      : span(reinterpret_cast<const std::byte*>(std::data(range)), std::size(range)) {}

  // A string that ends at its first zero.
  template <class Pointer>
    requires std::is_same_v<Pointer, const char*>
  const_bytes(const Pointer& text) noexcept : const_bytes(std::string_view(text)) {}

  [[nodiscard]] std::string_view text() const noexcept {
    return {reinterpret_cast<const char*>(data()), size()};
  }
};

// Room to receive or to read into.
class mutable_bytes : public std::span<std::byte> {
 public:
  mutable_bytes() = default;

  template <detail::byte_range Range>
    requires(!std::is_const_v<detail::element_of<Range>> && !detail::temporary_container<Range>)
  mutable_bytes(Range&& range) noexcept
      : span(reinterpret_cast<std::byte*>(std::data(range)), std::size(range)) {}
};

}  // namespace orrery
