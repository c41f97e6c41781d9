// What when_all and race share: several branches side by side, all of which end before the whole.
#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <utility>

#include "orrery/compose/branch.hpp"

namespace orrery::detail {

class fork : public branching {
 protected:
  fork() = default;
  fork(fork&&) noexcept = default;
  ~fork() = default;

  // Why the other branches should now be cancelled, if they should.
  [[nodiscard]] virtual stop_reason verdict_on(const operation_base& ended) const noexcept = 0;

  // Every branch has ended: publish.
  virtual void conclude() noexcept = 0;

  // The first branch to fail, to be cancelled, and to end other than by being cancelled.
  operation_base* first_failed_ = nullptr;
  operation_base* first_cancelled_ = nullptr;
  operation_base* first_finished_ = nullptr;

  // With no value to give: ends as the first failure did, and tells the trace what is dropped.
  void end_without_value() noexcept;

  void drive(wake why) override;

 private:
  void on_cancel(stop_reason why) noexcept final;
  void operation_ended(operation_base& ended) noexcept final;
  void one_has_ended() noexcept;

  std::size_t unfinished_ = 0;
  stop_reason verdict_ = stop_reason::none;
};

// The typed shell for a fixed list of branches, over a `Logic` that derives from fork.
template <class Logic, class... Ops>
class fork_of : public Logic {
 public:
  static constexpr bool fits_in_a_slot = (Ops::fits_in_a_slot && ...);

  explicit fork_of(Ops&&... branches) : branches_(std::move(branches)...) {}

  operation_base* branch(std::size_t index) noexcept final {
    const auto all = std::apply(
        [](auto&... each) { return std::array<operation_base*, sizeof...(Ops)>{&each...}; },
        branches_);
    return index < all.size() ? all[index] : nullptr;
  }

  void take_ownership() {
    std::apply([](auto&... each) { (each.take_ownership(), ...); }, branches_);
  }

 protected:
  fork_of(fork_of&&) noexcept = default;
  ~fork_of() = default;

  std::tuple<Ops...> branches_;
};

}  // namespace orrery::detail
