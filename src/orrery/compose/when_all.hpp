// when_all: several pieces of work at the same time, and all of their values.
#pragma once

#include <cstddef>
#include <iterator>
#include <source_location>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "orrery/compose/fork.hpp"

namespace orrery {
namespace detail {

class when_all_logic : public fork {
 public:
  [[nodiscard]] const char* label() const noexcept final { return trace::labels::when_all; }

 protected:
  when_all_logic() = default;
  when_all_logic(when_all_logic&&) noexcept = default;
  ~when_all_logic() = default;

 private:
  [[nodiscard]] stop_reason verdict_on(const operation_base& ended) const noexcept final {
    return ended.ending().succeeded() ? stop_reason::none : stop_reason::failure;
  }

  void conclude() noexcept final {
    // With no branches, none was there to notice a cancellation.
    const bool is_cancelled =
        branch(0) == nullptr ? cancel_reason() != stop_reason::none : first_cancelled_ != nullptr;
    if (first_failed_ == nullptr && !is_cancelled) {
      publish_success();
    } else {
      end_without_value();
    }
  }
};

template <class... Ops>
class [[nodiscard("when_all does nothing until you co_await it")]] all_of final
    : public fork_of<when_all_logic, Ops...> {
 public:
  using value_type = std::tuple<stored<value_of<Ops>>...>;
  using fork_of<when_all_logic, Ops...>::fork_of;

  value_type take_value() {
    return std::apply([](auto&... each) { return value_type(each.take_value()...); },
                      this->branches_);
  }

 private:
  [[nodiscard]] bool yields_value() const noexcept override {
    return (!std::is_void_v<value_of<Ops>> || ...);
  }
};

template <class Op>
class [[nodiscard("when_all does nothing until you co_await it")]] all_of_range final
    : public when_all_logic {
 public:
  using value_type =
      std::conditional_t<std::is_void_v<value_of<Op>>, void, std::vector<stored<value_of<Op>>>>;
  static constexpr bool fits_in_a_slot = Op::fits_in_a_slot;

  explicit all_of_range(std::vector<Op> branches) noexcept : branches_(std::move(branches)) {}

  operation_base* branch(std::size_t index) noexcept override {
    return index < branches_.size() ? &branches_[index] : nullptr;
  }

  void take_ownership() {
    for (Op& each : branches_) each.take_ownership();
  }

  stored<value_type> take_value() {
    stored<value_type> values;
    if constexpr (std::is_void_v<value_type>) {
      for (Op& each : branches_) each.take_value();
    } else {
      values.reserve(branches_.size());
      for (Op& each : branches_) values.push_back(each.take_value());
    }
    return values;
  }

 private:
  [[nodiscard]] bool yields_value() const noexcept override { return !std::is_void_v<value_type>; }

  std::vector<Op> branches_;
};

template <class Range>
concept a_range = requires(Range& range) { std::begin(range) != std::end(range); };

}  // namespace detail

// Gives a tuple of the values, with `nothing` for void. If one fails, the others are cancelled and
// drained, and then the first failure is thrown.
template <class... Work>
  requires(!(detail::a_range<Work> || ...))
auto when_all(Work... work) {
  return detail::all_of<detail::operation_for<Work>...>(detail::as_operation(std::move(work))...);
}

// Takes the work out of a range, and gives a vector of the values in the same order, or void.
template <detail::a_range Range>
auto when_all(Range&& range, std::source_location site = std::source_location::current()) {
  using branch = detail::operation_for<std::remove_cvref_t<decltype(*std::begin(range))>>;
  std::vector<branch> branches;
  if constexpr (requires { std::size(range); }) branches.reserve(std::size(range));
  for (auto&& work : range) branches.push_back(detail::as_operation(std::move(work), site));
  return detail::all_of_range<branch>(std::move(branches));
}

}  // namespace orrery
