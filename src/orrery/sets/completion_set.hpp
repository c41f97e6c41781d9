// completion_set<N>: up to N operations in flight for one task, with no helper task and no heap.
#pragma once

#include <array>
#include <cstddef>
#include <source_location>
#include <string_view>
#include <type_traits>
#include <utility>

#include "orrery/core/awaiters.hpp"
#include "orrery/sets/gate.hpp"
#include "orrery/sets/set_wait.hpp"

namespace orrery {

// A set of any capacity: take one of these by reference where N does not matter.
class any_completion_set : protected detail::slot_table {
 public:
  // Starts the operation in a free slot, with one step at once. Never suspends. On a full set it
  // throws capacity_error, and the operation is left as it was.
  template <class Work>
  auto start(Work&& work, std::source_location site = std::source_location::current()) {
    return with_operation(work, site, [&]<class Op>(Op& description) {
      return started<Op>(description, *this, site, stop_of_running_task());
    });
  }

  // The same, in a holder that is empty.
  template <class Op, class Work>
  void start(started<Op>& holder, Work&& work,
             std::source_location site = std::source_location::current()) {
    holder.check_empty(site);
    with_operation(work, site, [&](auto& description) {
      static_assert(std::is_same_v<decltype(description), Op&>,
                    "this holder is for another type of operation");
      holder.start(description, this, nullptr, site, stop_of_running_task());
    });
  }

  // Each wait gives a batch of every completion that no wait has reported yet. It returns as soon
  // as there are enough of those, or there can't be.
  detail::set_wait wait_some(std::size_t count = 1) noexcept {
    return {*this, goal::completions, count};
  }
  detail::set_wait wait_at_least(std::size_t count) noexcept { return wait_some(count); }
  detail::set_wait wait_for_success() noexcept { return wait_for_successes(1); }
  detail::set_wait wait_for_successes(std::size_t count) noexcept {
    return {*this, goal::successes, count};
  }
  detail::set_wait wait_all() noexcept { return {*this, goal::all, 0}; }

  // Cancels what is active and waits for it. It can't be cancelled, and results stay in their
  // slots.
  detail::set_wait drain() noexcept { return {*this, goal::drained, 0}; }

  // Slots in use, whether their operations are active or wait to be collected.
  [[nodiscard]] std::size_t size() const noexcept { return detail::count_of(state().used); }
  [[nodiscard]] bool empty() const noexcept { return state().used == 0; }
  [[nodiscard]] std::size_t active() const noexcept {
    return detail::count_of(state().active & ~state().hidden);
  }

 protected:
  using slot_table::slot_table;
  ~any_completion_set() = default;

 private:
  using goal = detail::set_wait::goal;

  static stop_reason stop_of_running_task() noexcept {
    const detail::task_record* task = detail::this_thread.task;
    return task != nullptr ? task->stop_for_next_wait() : stop_reason::none;
  }

  template <class Work>
  static constexpr bool fits() {
    if constexpr (an_operation<Work>) {
      return Work::fits_in_a_slot;
    } else if constexpr (detail::becomes_an_operation<Work>) {
      return decltype(std::declval<Work>().into_operation())::fits_in_a_slot;
    } else {
      return false;
    }
  }

  template <class Work, class Use>
  auto with_operation(Work& work, std::source_location site, Use use) {
    static_assert(
        fits<Work>(),
        "a set takes operations only. A task, an offload, a scope or an Asio call enters it "
        "through a future: "
        "set.start(scope.spawn_future(work))");
    if constexpr (!fits<Work>()) {
      return 0;
    } else if constexpr (an_operation<Work>) {
      if constexpr (std::is_same_v<Work, gate::operation>) work.prepare_for(*this, site);
      return use(work);
    } else {
      find_free_slot(site);  // before the future is used up
      auto description = std::move(work).into_operation();
      return use(description);
    }
  }
};

namespace detail {

// A base, so that the slots are made before the table and destroyed after it.
template <std::size_t Capacity>
struct slot_storage {
  std::array<slot, Capacity> storage;
};

}  // namespace detail

template <std::size_t Capacity>
class completion_set final : private detail::slot_storage<Capacity>, public any_completion_set {
  static_assert(Capacity >= 1 && Capacity <= 64, "a completion set has from 1 to 64 slots");

 public:
  // Not explicit, so that `{}` makes one in an array or a struct.
  completion_set(std::source_location site = std::source_location::current())
      : completion_set({}, site) {}
  explicit completion_set(std::string_view name,
                          std::source_location site = std::source_location::current())
      : any_completion_set(this->storage, name, site) {}

  static constexpr std::size_t capacity() noexcept { return Capacity; }
};

}  // namespace orrery
