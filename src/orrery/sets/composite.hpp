// A provider that is made of other operations, one after another: a request, then its response.
#pragma once

#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

#include "orrery/sets/holder.hpp"

namespace orrery {

// A member of a composite, in which its hidden child lives.
template <class Op>
class child final : public detail::holder_of<Op> {
 public:
  child() = default;
  child(child&& /*empty*/) noexcept {}  // its composite moves only before it starts
  ~child() = default;                   // and has let go of it by the time it ends
};

namespace detail {

class composite_base : public operation_base {
 public:
  operation_base* branch(std::size_t index) noexcept final {
    return index == 0 && has_child() ? &child_->operation() : nullptr;
  }
  void snapshot(trace::task_id owner) noexcept final;

 protected:
  composite_base() = default;
  composite_base(composite_base&& other) noexcept : operation_base(std::move(other)) {}
  ~composite_base() = default;

  // One bounded step, as operation::drive. With wake::child, the child has ended: finish() it.
  virtual void advance(wake why) = 0;

  // Called however it has ended, before its owner hears of that.
  virtual void on_end() noexcept {}

  // Starts a child, and ends this step. In a set the child takes a slot, which waits and gates
  // don't see. A child that has not been finished by now is discarded, so one slot serves them all.
  template <class Op>
  void continue_after(child<Op>& place, std::type_identity_t<Op> description) {
    static_assert(Op::fits_in_a_slot,
                  "a hidden child is an operation. A task or an offload needs a future");
    drop_child();
    child_ = &place;
    arm_for_child();
    place.start(description, owner().owning_set(), this, site(), cancel_reason());
  }

 private:
  friend class holder;

  void drive(wake why) final;
  void on_cancel(stop_reason why) noexcept final;
  void child_has_ended() noexcept;
  void drop_child() noexcept;
  void tidy_if_ended() noexcept;
  [[nodiscard]] bool has_child() const noexcept { return child_ != nullptr && !child_->is_empty(); }

  holder* child_ = nullptr;
};

}  // namespace detail

// Cancelling a composite cancels its child, and waits for it. If the child has its result all the
// same, advance() gets that. Otherwise the composite ends as cancelled without another step.
template <class T = void>
using composite = operation<T, detail::composite_base>;

}  // namespace orrery
