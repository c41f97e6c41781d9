// when_any: the first of several tasks to end, while the others run on.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include "orrery/compose/race.hpp"
#include "orrery/compose/spawner.hpp"

namespace orrery {

template <class... T>
class when_any_result {
 public:
  when_any_result(std::size_t winner, std::tuple<future<T>...> all)
      : index(winner), futures_(std::move(all)) {}

  // The winner's value, and nothing for a loser. Throws if the winner failed.
  template <std::size_t Index>
  auto& get() & {
    auto& value = std::get<Index>(values_);
    if (Index == index && !value) {
      auto& state = std::get<Index>(futures_).state();
      state.mark_taken();
      if (auto& won = state.outcome().unless_cancelled()) value.emplace(std::move(*won));
    }
    return value;
  }
  template <std::size_t Index>
  auto get() && {
    return std::move(get<Index>());
  }

  // The future of a loser. Dropping it does not stop the task.
  template <std::size_t Index>
  auto loser() {
    if (Index == index)
      throw usage_error(
          "when_any: loser<I>() was asked for the winner. Look at .index first, and use get<I>().");
    return std::move(std::get<Index>(futures_));
  }

  std::size_t index;  // of the task that ended first

 private:
  std::tuple<future<T>...> futures_;
  std::tuple<std::optional<stored<T>>...> values_;
};

namespace detail {

// Spawns the tasks, and races a wait on each one's future. Losing that race ends only the wait.
template <class Spawner, class... T>
class [[nodiscard("when_any does nothing until you co_await it")]] any_of final
    : public race_logic {
 public:
  using value_type = when_any_result<T...>;
  static constexpr bool fits_in_a_slot = false;

  explicit any_of(Spawner scope, task<T>... tasks) : scope_(scope), tasks_(std::move(tasks)...) {}

  [[nodiscard]] const char* label() const noexcept override { return trace::labels::when_any; }

  operation_base* branch(std::size_t index) noexcept override {
    return index < waits_.size() && waits_[index] ? &*waits_[index] : nullptr;
  }

  value_type take_value() { return value_type(winner(), std::move(futures_)); }

 private:
  void drive(wake why) override {
    [this]<std::size_t... Index>(std::index_sequence<Index...>) {
      ((std::get<Index>(futures_) =
            scope_.template spawn_as<true>({.site = site()}, std::get<Index>(tasks_)),
        waits_[Index].emplace(std::get<Index>(futures_).wait())),
       ...);
    }(std::index_sequence_for<T...>{});
    race_logic::drive(why);
  }

  void has_winner() noexcept override {
    std::apply([](auto&... each) { (each.state().let_run_on(), ...); }, futures_);
  }

  Spawner scope_;
  std::tuple<task<T>...> tasks_;
  std::tuple<future<T>...> futures_;
  std::array<std::optional<future_wait>, sizeof...(T)> waits_;
};

}  // namespace detail

// Spawns the tasks in `scope`, a scope or an async_scope, and gives the first to end. The others
// run on there. If the wait is cancelled before there is a winner, they are all told to stop.
template <class Scope, class... Work>
auto when_any(Scope& scope, Work... tasks) {
  static_assert(
      sizeof...(Work) > 0 && (a_task<Work> && ...),
      "when_any takes a scope and then tasks. For operations, or to cancel the losers, use race");
  if constexpr (requires { scope.get_token(); }) {
    return detail::any_of<typename Scope::token, detail::value_of<Work>...>(scope.get_token(),
                                                                            std::move(tasks)...);
  } else {
    return detail::any_of<Scope&, detail::value_of<Work>...>(scope, std::move(tasks)...);
  }
}

}  // namespace orrery
