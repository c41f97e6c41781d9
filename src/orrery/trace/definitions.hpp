// Remembers which sites and labels a thread has defined in the trace, by their addresses.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <unordered_map>

namespace orrery::trace {

class definitions {
 public:
  struct entry {
    std::uint32_t number = 0;
    bool is_written = false;

    // Returns whether the caller has to write the definition.
    bool define(std::atomic<std::uint32_t>& issued) {
      if (is_written) return false;
      if (number == 0) number = ++issued;
      is_written = true;
      return true;
    }
  };

  entry& operator[](const void* key) {
    // Nearly every event has a site, and a program has few: a small cache spares the hash table.
    cached& recent = cache_[reinterpret_cast<std::uintptr_t>(key) / 8 % cache_.size()];
    if (recent.key != key) [[unlikely]]
      recent = {key, &look_up(key)};
    return *recent.value;
  }

  // Each will be written again, with the same number, so that losing a chunk loses no names for
  // good.
  void forget_written() {
    for (auto& [key, known] : entries_) known.is_written = false;
  }

 private:
  [[gnu::noinline]] entry& look_up(const void* key) { return entries_[key]; }

  struct cached {
    const void* key = nullptr;
    entry* value = nullptr;
  };

  std::array<cached, 256> cache_{};
  std::unordered_map<const void*, entry> entries_;
};

}  // namespace orrery::trace
