// spawn and spawn_future, written once for scope, async_scope and its token.
//
// Each takes, in this order:
//   std::allocator_arg and a std::pmr resource, if the task's record should come from there;
//   a name, if the task should have one;
//   a task or an operation, or else a function that returns a task, and then its arguments.
#pragma once

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <optional>
#include <source_location>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "orrery/compose/future.hpp"
#include "orrery/compose/work.hpp"
#include "orrery/core/scheduler.hpp"

namespace orrery::detail {

struct spawn_request {
  scheduler_core* where = nullptr;
  std::source_location site;
  std::pmr::memory_resource* allocator = nullptr;
  std::string_view name = {};
};

// A record with the work inside it. `Base` is spawned_task, or the state of a future.
template <class Base, class Work>
class spawned final : public Base {
 public:
  template <class... Given>
  [[gnu::always_inline]] static spawned* make(std::pmr::memory_resource* allocator,
                                              Given&&... given) {
    // The recycler's blocks are aligned for ordinary types only.
    if (allocator == nullptr && alignof(spawned) > alignof(std::max_align_t))
      allocator = std::pmr::new_delete_resource();
    void* memory = allocator != nullptr ? allocator->allocate(sizeof(spawned), alignof(spawned))
                                        : this_thread_memory.allocate(sizeof(spawned));
    try {
      return new (memory) spawned(allocator, std::forward<Given>(given)...);
    } catch (...) {
      deallocate(memory, allocator);
      throw;
    }
  }

  Work& work() noexcept { return *work_; }

  void destroy() noexcept override {
    std::pmr::memory_resource* const allocator = allocator_;
    this->~spawned();
    deallocate(this, allocator);
  }

 private:
  template <class... Given>
  [[gnu::always_inline]] explicit spawned(std::pmr::memory_resource* allocator, Given&&... given)
      : allocator_(allocator), work_(std::in_place, std::forward<Given>(given)...) {}

  static void deallocate(void* memory, std::pmr::memory_resource* allocator) noexcept {
    if (allocator != nullptr) {
      allocator->deallocate(memory, sizeof(spawned), alignof(spawned));
    } else {
      this_thread_memory.deallocate(memory, sizeof(spawned));
    }
  }

  void end(const ending& how) noexcept override {
    constexpr bool has_future = std::is_base_of_v<future_state, Base>;
    const outcome result = how.result();
    if constexpr (has_future) {
      this->settle(how);
      this->result_.emplace(take_result(work_->task, how));
    } else {
      this->report(how);
    }
    work_.reset();
    this->leave(result);
    if constexpr (has_future) {
      this->leave_group([this] { this->announce_end(); });
    } else {
      this->leave_group([this] { destroy(); });
    }
  }

  std::pmr::memory_resource* allocator_;
  std::optional<Work> work_;
};

// Fills the places of arguments that a call leaves out.
struct blank {};

// Calls `use` with the arguments that the caller really gave.
template <class Use, class... Given>
decltype(auto) without_blanks(Use use, Given&&... given) {
  constexpr std::size_t count = (std::size_t{0} + ... + (std::is_same_v<Given, blank> ? 0 : 1));
  [[maybe_unused]] auto all = std::forward_as_tuple(std::forward<Given>(given)...);
  return [&]<std::size_t... Index>(std::index_sequence<Index...>) -> decltype(auto) {
    return use(
        std::forward<std::tuple_element_t<Index, std::tuple<Given...>>>(std::get<Index>(all))...);
  }(std::make_index_sequence<count>{});
}

// A default argument can't follow a parameter pack, so `spawn` has a fixed list of parameters,
// which default to blanks, and then the line of the call.
#define ORRERY_BLANK_TYPES                                                         \
  class A = detail::blank, class B = detail::blank, class C = detail::blank,       \
        class D = detail::blank, class E = detail::blank, class F = detail::blank, \
        class G = detail::blank, class H = detail::blank, class I = detail::blank, \
        class J = detail::blank
#define ORRERY_BLANK_PARAMETERS                                                                   \
  A &&a = {}, B &&b = {}, C &&c = {}, D &&d = {}, E &&e = {}, F &&f = {}, G &&g = {}, H &&h = {}, \
    I &&i = {}, J &&j = {}, std::source_location site = std::source_location::current()
#define ORRERY_BLANK_ARGUMENTS                                                        \
  std::forward<A>(a), std::forward<B>(b), std::forward<C>(c), std::forward<D>(d),     \
      std::forward<E>(e), std::forward<F>(f), std::forward<G>(g), std::forward<H>(h), \
      std::forward<I>(i), std::forward<J>(j)

// `Scope` provides:
//   scheduler_core& default_scheduler(site), which may throw;
//   void check(task, captured_addresses), which may throw;
//   bool launch(task, has_future), which takes the task, and discards it if the scope is closed.
template <class Scope>
class spawner {
 public:
  // Makes the task ready. Returns false, and drops the task unstarted, if it is refused.
  template <ORRERY_BLANK_TYPES>
  bool spawn(ORRERY_BLANK_PARAMETERS) {
    return spawn_as<false>({.site = site}, ORRERY_BLANK_ARGUMENTS);
  }

  // The same, with a future for its result. The future of a refused task ends as cancelled.
  template <ORRERY_BLANK_TYPES>
  auto spawn_future(ORRERY_BLANK_PARAMETERS) {
    return spawn_as<true>({.site = site}, ORRERY_BLANK_ARGUMENTS);
  }

  // For when_any and spawn_on, which have a line and a scheduler of their own to give.
  template <bool WithFuture, class... Given>
  auto spawn_as(spawn_request request, Given&&... given) {
    const auto read = [&]<class... Real>(Real&&... real) {
      return this->template read_options<WithFuture>(request, std::forward<Real>(real)...);
    };
    return without_blanks(read, std::forward<Given>(given)...);
  }

 private:
  template <bool WithFuture, class... Rest>
  auto read_allocator(spawn_request& request, std::pmr::polymorphic_allocator<> allocator,
                      Rest&&... rest) {
    request.allocator = allocator.resource();
    return read_options<WithFuture>(request, std::forward<Rest>(rest)...);
  }

  template <bool WithFuture, class First, class... Rest>
  auto read_options(spawn_request& request, First&& first, Rest&&... rest) {
    using first_type = std::decay_t<First>;
    if constexpr (std::is_same_v<first_type, std::allocator_arg_t>) {
      return read_allocator<WithFuture>(request, std::forward<Rest>(rest)...);
    } else if constexpr (std::is_convertible_v<First, std::string_view>) {
      request.name = first;
      return read_options<WithFuture>(request, std::forward<Rest>(rest)...);
    } else if constexpr (awaitable<first_type> && sizeof...(Rest) == 0) {
      return launch<WithFuture, work<first_type>>(request, std::move(first));
    } else if constexpr (makes_a_task<first_type, std::decay_t<Rest>...>) {
      return launch<WithFuture, work<first_type, std::decay_t<Rest>...>>(
          request, std::forward<First>(first), std::forward<Rest>(rest)...);
    } else {
      static_assert(
          makes_a_task<first_type, std::decay_t<Rest>...>,
          "spawn takes a task, as in spawn(f(x)), or a function that returns a task and the "
          "arguments "
          "that it can be called with, as in spawn(f, x). An ordinary function goes to offload");
      return false;
    }
  }

  template <bool WithFuture, class Work, class... Given>
  auto launch(spawn_request& request, Given&&... given) {
    using value = typename Work::value_type;
    static_assert(WithFuture || std::is_void_v<value>,
                  "this task returns a value, which spawn would drop: use spawn_future");
    using record =
        spawned<std::conditional_t<WithFuture, future_state_of<value>, spawned_task>, Work>;

    Scope& scope = static_cast<Scope&>(*this);
    scheduler_core& where =
        request.where != nullptr ? *request.where : scope.default_scheduler(request.site);
    record* task =
        record::make(request.allocator != nullptr ? request.allocator : where.allocator(),
                     request.site, std::forward<Given>(given)...);
    try {
      frame& root = task_access::frame(task->work().task, request.site);
      if (!request.name.empty()) root.set_name(request.name);
      task->prepare(root, where, request.site);
      scope.check(*task, task->work().captured_addresses());
    } catch (...) {
      task->destroy();
      throw;
    }
    if constexpr (WithFuture) {
      scope.launch(*task, true);
      return future<value>(*task);
    } else {
      return scope.launch(*task, false);
    }
  }
};

}  // namespace orrery::detail
