#include "orrery/core/recycler.hpp"

#include <utility>

#include "orrery/core/sanitizer.hpp"

namespace orrery::detail {

void recycler::open() noexcept {
  // A recycled frame would hide a use after free from the sanitizer.
  room_ = has_address_sanitizer() ? 0 : std::size_t{8} << 20U;
}

void recycler::close() noexcept {
  room_ = 0;
  for (block*& first : free_) {
    while (first != nullptr) ::operator delete(std::exchange(first, first->next));
  }
}

}  // namespace orrery::detail
