// Finds what a coroutine's parameters refer to, so that `spawn` can tell whether that will last.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace orrery::detail {

// How to get the borrowed address out of a parameter. Most types own what they hold, and have none.
template <class Parameter>
struct borrow {};

template <class T>
concept stateless = requires { sizeof(T); } && std::is_empty_v<T>;

template <class T>
  requires(std::is_object_v<T> && !stateless<T>)
struct borrow<T&> {
  static const volatile void* address(const T& referent) noexcept {
    return static_cast<const volatile void*>(std::addressof(referent));
  }
};

template <class T>
struct borrow<T&&> : borrow<T&> {};

template <class T>
  requires(!std::is_function_v<T>)
struct borrow<T*> {
  static const volatile void* address(T* pointer) noexcept { return pointer; }
};

template <class T>
  requires std::is_object_v<T>
struct borrow<std::reference_wrapper<T>> : borrow<T&> {};

struct view_borrow {
  template <class View>
  static const volatile void* address(View view) noexcept {
    return view.empty() ? nullptr : view.data();
  }
};

template <class Char, class Traits>
struct borrow<std::basic_string_view<Char, Traits>> : view_borrow {};

template <class T, std::size_t Extent>
struct borrow<std::span<T, Extent>> : view_borrow {};

template <class Parameter>
inline constexpr bool is_borrow = requires(Parameter& given) { borrow<Parameter>::address(given); };

template <class... Parameters>
using borrowed_addresses =
    std::array<const void*, (std::size_t{0} + ... + (is_borrow<Parameters> ? 1 : 0))>;

template <class... Parameters, class... Given>
borrowed_addresses<Parameters...> find_borrows(Given&... given) noexcept {
  borrowed_addresses<Parameters...> found{};
  // Clang counts a lambda's closure among the parameters but does not pass it, so line up from the
  // end.
  constexpr std::size_t skipped = sizeof...(Parameters) - sizeof...(Given);
  [[maybe_unused]] std::size_t count = 0;
  [[maybe_unused]] const auto note = [&]<class Parameter>(std::type_identity<Parameter>,
                                                          auto& argument) {
    if constexpr (is_borrow<Parameter>)
      found[count++] = const_cast<const void*>(borrow<Parameter>::address(argument));
  };
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    (note(std::type_identity<std::tuple_element_t<skipped + Index, std::tuple<Parameters...>>>{},
          given),
     ...);
  }(std::index_sequence_for<Given...>{});
  return found;
}

}  // namespace orrery::detail
