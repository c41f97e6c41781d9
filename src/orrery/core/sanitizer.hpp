// AddressSanitizer's interface. The symbols are weak, and so null unless the program has it: a
// program can be sanitized while the library that it links is not.
#pragma once

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
[[gnu::weak]] void* __asan_get_current_fake_stack();
[[gnu::weak]] void* __asan_addr_is_in_fake_stack(void* fake_stack, void* address, void** begin,
                                                 void** end);
}
// NOLINTEND(readability-identifier-naming)

namespace orrery::detail {

inline bool has_address_sanitizer() noexcept {
  return __asan_get_current_fake_stack != nullptr;
}

// The sanitizer moves locals off the stack. This gives the address that a local would have had.
inline const void* real_stack_address(const void* address) noexcept {
  if (!has_address_sanitizer()) return address;
  const void* real = __asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(),
                                                  const_cast<void*>(address), nullptr, nullptr);
  return real != nullptr ? real : address;
}

}  // namespace orrery::detail
