// The number by which the trace knows a task, an operation or an object.
//
// A thing gets its number when the trace first mentions it, so an untraced program counts nothing.
// The counter never goes back. Each recording instead notes where it stood, and numbers from there.
// When a recording begins in mid-run, two threads may be the first to mention a thing at once.
#pragma once

#include <atomic>
#include <cstdint>

#include "orrery/trace/vocabulary.hpp"

namespace orrery::trace {

template <class Id>
class identity {
 public:
  [[nodiscard]] bool is_known() const noexcept { return known() != Id::none; }

  // None if this recording has not mentioned it.
  [[nodiscard]] Id known() const noexcept {
    const std::uint64_t own = serial().load(std::memory_order_relaxed);
    const std::uint64_t first = base.load(std::memory_order_relaxed);
    return Id{own > first ? own - first : 0};
  }

  Id get() noexcept {
    const Id id = known();
    return id != Id::none ? id : settle(issued.fetch_add(1, std::memory_order_relaxed) + 1);
  }

  // Takes the number of something else, unless it has one.
  void share(Id other) noexcept {
    if (other != Id::none)
      settle(static_cast<std::uint64_t>(other) + base.load(std::memory_order_relaxed));
  }

  static void begin_recording() noexcept { base.store(issued.load()); }

 private:
  // Not a std::atomic, so that the things that have an identity can be moved.
  [[nodiscard]] std::atomic_ref<std::uint64_t> serial() const noexcept {
    return std::atomic_ref(serial_);
  }

  Id settle(std::uint64_t offered) noexcept {
    std::uint64_t own = serial().load(std::memory_order_relaxed);
    if (own <= base.load(std::memory_order_relaxed))
      serial().compare_exchange_strong(own, offered, std::memory_order_relaxed);
    return known();
  }

  static inline std::atomic<std::uint64_t> issued{0};
  static inline std::atomic<std::uint64_t> base{0};

  mutable std::uint64_t serial_ = 0;
};

}  // namespace orrery::trace
