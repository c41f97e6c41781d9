// The number by which the trace knows a task, an operation or an object.
//
// A thing gets its number when the trace first mentions it, so an untraced program counts nothing.
// The counter never goes back. Each recording instead notes where it stood, and numbers from there.
#pragma once

#include <atomic>
#include <cstdint>

#include "orrery/trace/vocabulary.hpp"

namespace orrery::trace {

template <class Id>
class identity {
 public:
  [[nodiscard]] bool is_known() const noexcept {
    return serial_ > base.load(std::memory_order_relaxed);
  }

  Id get() noexcept {
    if (!is_known()) serial_ = issued.fetch_add(1, std::memory_order_relaxed) + 1;
    return Id{serial_ - base.load(std::memory_order_relaxed)};
  }

  static void begin_recording() noexcept { base.store(issued.load()); }

 private:
  static inline std::atomic<std::uint64_t> issued{0};
  static inline std::atomic<std::uint64_t> base{0};

  std::uint64_t serial_ = 0;
};

}  // namespace orrery::trace
