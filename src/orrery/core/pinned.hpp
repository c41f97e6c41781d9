#pragma once

#include <optional>

namespace orrery::detail {

// Room in an operation for something that can't move, and that is made once the operation starts.
// Only an unstarted operation moves, so there is never anything to bring along.
template <class T>
class pinned : public std::optional<T> {
 public:
  pinned() = default;
  pinned(pinned&& /*empty*/) noexcept {}
};

}  // namespace orrery::detail
