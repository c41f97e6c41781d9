// readable and writable: wait for a descriptor that somebody else owns, such as a pipe or a
// terminal.
#pragma once

#include "orrery/core/operation.hpp"

namespace orrery {

class [[nodiscard(
    "a wait for readiness does nothing until you co_await it")]] readiness_operation final
    : public operation<> {
 public:
  readiness_operation(int descriptor, readiness condition) noexcept
      : descriptor_(descriptor), condition_(condition) {}

  [[nodiscard]] const char* label() const noexcept override {
    return condition_ == readiness::readable ? "readable" : "writable";
  }

 private:
  void drive(wake why) override;

  int descriptor_;
  readiness condition_;
};

// Each ends when the call would not block, also because it would fail or find the end. The
// descriptor is left as it is, and must stay open meanwhile.
inline readiness_operation readable(int descriptor) noexcept {
  return {descriptor, readiness::readable};
}
inline readiness_operation writable(int descriptor) noexcept {
  return {descriptor, readiness::writable};
}

}  // namespace orrery
