// race: several pieces of work at the same time, until the first of them ends.
#pragma once

#include <cstddef>
#include <optional>
#include <tuple>
#include <utility>

#include "orrery/compose/fork.hpp"

namespace orrery {

// The outcome of every branch. A loser may have got its value all the same, and it is kept here.
template <class... T>
class race_result {
 public:
  race_result(std::size_t winner, result<T>&&... branches)
      : index(winner), branches_(std::move(branches)...) {}

  // The branch's value, or nothing if it was cancelled. Throws if the branch failed.
  template <std::size_t Index>
  auto& get() & {
    return std::get<Index>(branches_).unless_cancelled();
  }
  template <std::size_t Index>
  auto get() && {
    return std::move(get<Index>());
  }

  std::size_t index;  // of the branch that ended first

 private:
  std::tuple<result<T>...> branches_;
};

namespace detail {

class race_logic : public fork {
 public:
  [[nodiscard]] const char* label() const noexcept override { return trace::labels::race; }

 protected:
  race_logic() = default;
  race_logic(race_logic&&) noexcept = default;
  ~race_logic() = default;

  [[nodiscard]] std::size_t winner() noexcept {
    std::size_t index = 0;
    while (branch(index) != first_finished_) ++index;
    return index;
  }

  virtual void has_winner() noexcept {}

 private:
  [[nodiscard]] stop_reason verdict_on(const operation_base& /*ended*/) const noexcept final {
    return stop_reason::lost_race;
  }

  void conclude() noexcept final {
    for (std::size_t index = 0; operation_base* next = branch(index); ++index) {
      if (next->ending().succeeded()) {
        has_winner();
        publish_success();
        return;
      }
    }
    end_without_value();
  }

  [[nodiscard]] bool yields_value() const noexcept final { return true; }
};

template <class... Ops>
class [[nodiscard("race does nothing until you co_await it")]] race_of final
    : public fork_of<race_logic, Ops...> {
 public:
  using value_type = race_result<value_of<Ops>...>;
  using fork_of<race_logic, Ops...>::fork_of;

  value_type take_value() {
    const std::size_t first = this->winner();
    return std::apply([first](auto&... each) { return value_type(first, collect_result(each)...); },
                      this->branches_);
  }
};

}  // namespace detail

// The first to end wins, and the rest are cancelled and drained. If no branch has a value, the
// first failure is thrown. Where several are ready at the start, the leftmost wins.
template <class First, class... Rest>
auto race(First first, Rest... rest) {
  return detail::race_of<detail::operation_for<First>, detail::operation_for<Rest>...>(
      detail::as_operation(std::move(first)), detail::as_operation(std::move(rest))...);
}

}  // namespace orrery
