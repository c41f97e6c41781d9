// The promise: the object through which the compiler lets a library decide what a coroutine does.
#pragma once

#include <bit>
#include <coroutine>
#include <source_location>
#include <type_traits>
#include <utility>

#include "orrery/core/awaiters.hpp"
#include "orrery/core/borrows.hpp"

namespace orrery::detail {

// For a co_await in the library that should count as one at the user's line.
template <class Work>
struct at_site {
  Work&& work;
  std::source_location site;
};

template <class T>
class basic_promise : public frame_of<T> {
 public:
  // This is why a task is lazy: it suspends before the first line of its body.
  static std::suspend_always initial_suspend() noexcept { return {}; }
  final_awaiter final_suspend() noexcept {
    if constexpr (!std::is_void_v<T>) {
      if (this->ending().result() == outcome::pending) [[unlikely]]
        this->fell_off_the_end();
    }
    return {};
  }
  void unhandled_exception() noexcept { this->threw(); }

  // The default argument is how the trace learns the line of every co_await.
  template <class Work>
  static auto await_transform(Work&& work,
                              std::source_location site = std::source_location::current()) {
    if constexpr (a_task<Work>) {
      return child_awaiter<value_of<Work>>(std::move(work), site);
    } else if constexpr (an_operation<Work>) {
      return operation_awaiter<Work&>(work, site);
    } else if constexpr (requires { std::move(work).into_awaiter(site); }) {
      return std::move(work).into_awaiter(site);
    } else if constexpr (becomes_an_operation<Work>) {
      static_assert(!std::is_lvalue_reference_v<Work>,
                    "awaiting a future uses it up: write co_await std::move(future), or co_await "
                    "future.wait() to keep it");
      using converted = decltype(std::move(work).into_operation());
      return operation_awaiter<converted>(std::move(work).into_operation(), site);
    } else {
      static_assert(awaitable<Work>,
                    "co_await takes a task, an operation or a future. For a task function, call "
                    "it: co_await f(). "
                    "For an operation in a set, wait on the set: co_await set.wait_some()");
      return yield_awaiter(site);
    }
  }

  template <class Work>
  static auto await_transform(at_site<Work> located) {
    return await_transform(std::forward<Work>(located.work), located.site);
  }
};

template <class T, class... Parameters>
class promise final : public basic_promise<T> {
 public:
  template <class... Given>
  explicit promise(Given&... given) noexcept : borrowed_(find_borrows<Parameters...>(given...)) {
    if constexpr (sizeof...(Parameters) > 0) this->set_borrows(borrowed_);
  }

  // GCC does not allow std::source_location::current() here, but does allow what it is made from.
  task<T> get_return_object(const void* function = __builtin_source_location()) noexcept {
    this->created(std::coroutine_handle<promise>::from_promise(*this),
                  std::bit_cast<std::source_location>(function));
    return task_access::make(*this);
  }

 private:
  [[no_unique_address]] borrowed_addresses<Parameters...> borrowed_;
};

template <class T, class... Parameters>
class promise<T, on_behalf_of, Parameters...> final : public basic_promise<T> {
 public:
  explicit promise(on_behalf_of user, Parameters&... /*given*/) noexcept : user_(user) {}

  task<T> get_return_object() {
    this->created(std::coroutine_handle<promise>::from_promise(*this), user_.site);
    if (user_.name != nullptr) this->set_name(user_.name);
    return task_access::make(*this);
  }

 private:
  on_behalf_of user_;
};

}  // namespace orrery::detail

template <class T, class... Parameters>
struct std::coroutine_traits<orrery::task<T>, Parameters...> {
  using promise_type = orrery::detail::promise<T, Parameters...>;
};

namespace orrery::detail {

template <class Work>
task<value_of<Work>> await_on_behalf(on_behalf_of user, Work work) {
  co_return co_await at_site<Work>{std::move(work), user.site};
}

// Any awaitable as a task, so that it can be run or spawned.
template <class Work>
task<value_of<Work>> as_task(Work work, on_behalf_of user) {
  if constexpr (a_task<Work>) {
    task_access::frame(work, user.site);
    return work;
  } else {
    return await_on_behalf(user, std::move(work));
  }
}

// The result of a task that has ended, or that was never started. Destroys its frame.
template <class T>
result<T> take_result(task<T>& work, const ending& how) noexcept {
  const task<T> ended = std::move(work);
  if (!how.succeeded()) return {how, std::nullopt};
  try {
    return {how, std::optional<stored<T>>(std::in_place, task_access::frame(ended).take_value())};
  } catch (...) {
    ending lost;
    lost.catch_current();  // moving the value threw
    return {lost, std::nullopt};
  }
}

}  // namespace orrery::detail
