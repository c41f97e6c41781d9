// A wait on a completion set. It is an operation too, so it can be raced or given a timeout.
#pragma once

#include <cstddef>
#include <cstdint>

#include "orrery/sets/batch.hpp"

namespace orrery::detail {

class [[nodiscard("a wait does nothing until you co_await it")]] set_wait final
    : public operation_base {
 public:
  enum class goal : std::uint8_t { completions, successes, all, drained };

  using value_type = batch;
  static constexpr bool fits_in_a_slot = false;

  set_wait(slot_table& set, goal wanted, std::size_t count) noexcept
      : set_(&set), count_(count), goal_(wanted) {}

  [[nodiscard]] const char* label() const noexcept override;
  [[nodiscard]] traced_object* object() noexcept override { return set_; }

  // The batch is made as the task resumes, so it also has what ended while the task was ready.
  batch take_value() noexcept { return {*set_, set_->take_unreported()}; }

  // Something in the set has changed.
  void review() noexcept;

 private:
  void drive(wake why) override;
  void on_cancel(stop_reason why) noexcept override;
  [[nodiscard]] bool starts_when_cancelled() const noexcept override { return true; }
  [[nodiscard]] bool is_over() const noexcept;

  slot_table* set_;
  std::size_t count_;
  goal goal_;
  bool is_draining_ = false;  // it has cancelled the set's operations, and waits for them all
};

}  // namespace orrery::detail
