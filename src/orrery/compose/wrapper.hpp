// An operation around exactly one other, whose value it passes on.
#pragma once

#include <cstddef>
#include <utility>

#include "orrery/compose/branch.hpp"

namespace orrery::detail {

// As it stands it changes nothing. Each wrapper overrides the part that it is about.
class wrapper_base : public branching {
 protected:
  wrapper_base() = default;
  wrapper_base(wrapper_base&&) noexcept = default;
  ~wrapper_base() = default;

  [[nodiscard]] operation_base& wrapped() noexcept { return *branch(0); }

  template <class Op>
  using value_from = value_of<Op>;

  template <class Op>
  static auto take_from(Op& inner) {
    return inner.take_value();
  }

  void drive(wake /*why*/) override { start_branch(wrapped(), cancel_reason()); }
  void on_cancel(stop_reason why) noexcept override { wrapped().request_cancel(why); }
  void operation_ended(operation_base& ended) noexcept override { publish(ended.ending()); }

 private:
  [[nodiscard]] bool awaits_only_this() const noexcept final { return owner().awaits_only_this(); }
};

// The typed shell over a `Logic`, which derives from wrapper_base.
template <class Logic, class Op>
class [[nodiscard("this does nothing until you co_await it")]] wrapper final : public Logic {
 public:
  using value_type = typename Logic::template value_from<Op>;
  static constexpr bool fits_in_a_slot = Op::fits_in_a_slot;
  static constexpr bool fills_its_own_buffer = Op::fills_its_own_buffer;

  template <class... Args>
  explicit wrapper(Op&& inner, Args&&... args)
      : Logic(std::forward<Args>(args)...), inner_(std::move(inner)) {}

  Op& inner() noexcept { return inner_; }
  operation_base* branch(std::size_t index) noexcept final {
    return index == 0 ? &inner_ : nullptr;
  }

  [[nodiscard]] std::size_t transferred() const noexcept
    requires requires(const Op& inner) { inner.transferred(); }
  {
    return inner_.transferred();
  }

  stored<value_type> take_value() { return Logic::take_from(inner_); }
  void take_ownership() { inner_.take_ownership(); }

  template <class Target>
    requires requires(Op& inner, Target& target) { inner.hand_back(target); }
  void hand_back(Target& target) {
    inner_.hand_back(target);
  }

  template <class Target>
    requires requires(Op& inner, Target& target) { inner.check_target(target); }
  void check_target(const Target& target) {
    inner_.check_target(target);
  }

 private:
  [[nodiscard]] bool yields_value() const noexcept final { return !std::is_void_v<value_type>; }

  Op inner_;
};

template <class Logic, class Work, class... Args>
auto wrap(Work work, std::source_location site, Args&&... args) {
  return wrapper<Logic, operation_for<Work>>(as_operation(std::move(work), site),
                                             std::forward<Args>(args)...);
}

}  // namespace orrery::detail
