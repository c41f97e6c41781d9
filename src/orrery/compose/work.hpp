// What a scope is given to run: a task, an operation, or a function and its arguments.
#pragma once

#include <array>
#include <bit>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "orrery/core/promise.hpp"

namespace orrery::detail {

// Arguments are moved into the call, as std::thread's are, unless the function takes references.
template <class Function, class... Args>
decltype(auto) call_with_stored(Function& function, Args&... args) {
  if constexpr (std::is_invocable_v<Function&, Args...>) {
    return std::invoke(function, std::move(args)...);
  } else {
    return std::invoke(function, args...);
  }
}

template <class Function, class... Args>
concept makes_a_task =
    (std::is_invocable_v<Function&, Args...> && a_task<std::invoke_result_t<Function&, Args...>>) ||
    (std::is_invocable_v<Function&, Args&...> && a_task<std::invoke_result_t<Function&, Args&...>>);

// How an argument is stored. One that has to be converted for a reference parameter, as "text" has
// for a const std::string&, is stored converted: made during the call, it would die with the call.
template <class Parameter, class Arg>
using stored_for = std::conditional_t<
    std::is_reference_v<Parameter> && std::is_same_v<std::unwrap_reference_t<Arg>, Arg> &&
        !is_borrow<std::remove_cvref_t<Parameter>> &&
        !std::is_convertible_v<Arg*, std::add_pointer_t<const std::remove_reference_t<Parameter>>>,
    std::remove_cvref_t<Parameter>, Arg>;

template <class... Args, class Result, class... Parameters>
  requires(sizeof...(Args) == sizeof...(Parameters))
std::tuple<stored_for<Parameters, Args>...> storage_for(
    const std::function<Result(Parameters...)>&);

// A generic or overloaded function has no one list of parameters to go by.
template <class Function, class... Args>
struct argument_storage {
  using type = std::tuple<Args...>;
};

template <class Function, class... Args>
  requires requires(Function function) { storage_for<Args...>(std::function(function)); }
struct argument_storage<Function, Args...> {
  using type = decltype(storage_for<Args...>(std::function(std::declval<Function&>())));
};

// The function and its arguments are kept here for as long as the task lives. A coroutine's frame
// holds only a pointer to its lambda, so without this the captures would die at the first wait.
template <class Function, class... Args>
class work {
  Function function_;
  typename argument_storage<Function, Args...>::type arguments_;

 public:
  using task_type = decltype(call_with_stored(std::declval<Function&>(), std::declval<Args&>()...));
  using value_type = value_of<task_type>;

  template <class GivenFunction, class... Given>
  work(std::source_location /*site*/, GivenFunction&& function, Given&&... given)
      : function_(std::forward<GivenFunction>(function)),
        arguments_(std::forward<Given>(given)...),
        task(std::apply([this](auto&... args) { return call_with_stored(function_, args...); },
                        arguments_)) {}

  // A lambda's `[&]` captures are addresses. They can be read off where it has no padding bytes,
  // whose leftovers could pass for one.
  [[nodiscard]] auto captured_addresses() const noexcept {
    if constexpr (std::is_class_v<Function> && std::has_unique_object_representations_v<Function> &&
                  alignof(Function) == alignof(void*)) {
      std::array<const void*, sizeof(Function) / sizeof(void*)> words{};
      __builtin_memcpy(static_cast<void*>(words.data()), static_cast<const void*>(&function_),
                       sizeof function_);
      return words;
    } else {
      return std::array<const void*, 0>{};
    }
  }

  task_type task;
};

template <a_task Task>
class work<Task> {
 public:
  using value_type = value_of<Task>;

  work(std::source_location /*site*/, Task given) noexcept : task(std::move(given)) {}

  [[nodiscard]] static std::array<const void*, 0> captured_addresses() noexcept { return {}; }

  Task task;
};

// Adds what the operation works on, and what the tasks inside it borrow.
void find_borrows_of(operation_base& description, std::vector<const void*>& found);

template <class Work>
  requires(awaitable<Work> && !a_task<Work>)
class work<Work> {
  std::vector<const void*> borrowed_;

 public:
  using value_type = value_of<Work>;

  work(std::source_location site, Work given) : task(wrap_in_task(std::move(given), site)) {}

  [[nodiscard]] const std::vector<const void*>& captured_addresses() const noexcept {
    return borrowed_;
  }

  orrery::task<value_type> task;

 private:
  orrery::task<value_type> wrap_in_task(Work given, std::source_location site) {
    const char* name = "awaiting";
    if constexpr (an_operation<Work>) {
      name = given.label();
      given.take_ownership();
      find_borrows_of(given, borrowed_);
    }
    return as_task(std::move(given), {site, name});
  }
};

}  // namespace orrery::detail
