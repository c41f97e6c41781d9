// What a channel does about its items beyond moving them. For most types, nothing: see
// unique_buffer.
#pragma once

#include <cstdint>

#include "orrery/trace/vocabulary.hpp"

namespace orrery::detail {

template <class T>
struct item_rules {
  // Each may throw usage_error, before anything has moved.
  static void check_sendable(const T& /*item*/) noexcept {}
  static void check_target(const T& /*target*/, const T& /*item*/) noexcept {}

  static void will_cross_threads(const T& /*item*/) noexcept {}
  static void trace_owner(const T& /*item*/, trace::buffer_place /*place*/,
                          std::uint64_t /*id*/) noexcept {}
};

}  // namespace orrery::detail
