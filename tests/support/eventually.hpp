// Waits for what another thread or process will bring about.
#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace orrery::testing {

// The limit only ends a test that has already failed.
inline bool eventually(const std::function<bool()>& holds) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

}  // namespace orrery::testing
