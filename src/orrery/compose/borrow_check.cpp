#include "orrery/compose/borrow_check.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <functional>

#include "orrery/core/sanitizer.hpp"
#include "orrery/core/scheduler_core.hpp"
#include "orrery/trace/record.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery::detail {
namespace {

// Keeps a spawn's cost fixed, however deep the awaits above it go.
constexpr int most_frames_searched = 64;

// The lowest address that a borrowed local is looked for at.
const void* end_of_stack() noexcept {
  static constinit thread_local const char* end = nullptr;
  if (end != nullptr) return end;
  const auto* here = static_cast<const char*>(__builtin_frame_address(0));
  pthread_attr_t attributes;
  void* lowest = nullptr;
  std::size_t size = 0;
  if (::pthread_getattr_np(::pthread_self(), &attributes) != 0) return here;
  ::pthread_attr_getstack(&attributes, &lowest, &size);
  ::pthread_attr_destroy(&attributes);
  // A stack with no limit is said to reach down to the heap, which then grows into that range.
  constexpr std::size_t deepest = std::size_t{64} << 20U;
  return end = static_cast<const char*>(lowest) + (size - std::min(size, deepest));
}

class borrower {
 public:
  borrower(spawned_task& task, std::span<const void* const> captured) noexcept
      : parameters_(task.root_frame().borrows()), captured_(captured) {}

  [[nodiscard]] bool borrows_nothing() const noexcept {
    return parameters_.empty() && captured_.empty();
  }

  [[nodiscard]] bool borrows_from(const frame& lender) const noexcept {
    return any([&lender](const void* address) { return lender.holds(address); });
  }

  // Below the spawner too: that is where the locals were of a function that has returned the task.
  [[nodiscard]] bool borrows_from_stack() const noexcept {
    const void* const low = end_of_stack();
    const void* const high = this_thread.scheduler->stack_mark();
    return any([low, high](const void* address) {
      const void* real = real_stack_address(address);
      return std::less<>()(low, real) && std::less<>()(real, high);
    });
  }

 private:
  template <class Predicate>
  [[nodiscard]] bool any(Predicate holds) const noexcept {
    return std::ranges::any_of(parameters_, holds) || std::ranges::any_of(captured_, holds);
  }

  std::span<const void* const> parameters_;
  std::span<const void* const> captured_;
};

// The frame that is borrowed from, among those of the running task and of the tasks above it. With
// a `boundary`, only among those below that task, and only if the running task is below it.
frame* find_lender(const borrower& spawned, const task_record* boundary) noexcept {
  task_record* task = this_thread.task;
  // A task that is ending may spawn from a destructor, when its frames are gone already.
  if (spawned.borrows_nothing() || task == nullptr || task->state() != task_state::running)
    return nullptr;
  if (spawned.borrows_from_stack()) return task->top_frame();
  frame* lender = nullptr;
  int searched = 0;
  for (; task != nullptr && task != boundary && searched < most_frames_searched;
       task = task->parent()) {
    for (frame* at = task->top_frame(); at != nullptr && searched < most_frames_searched;
         at = at->parent()) {
      ++searched;
      if (lender == nullptr && spawned.borrows_from(*at)) lender = at;
    }
  }
  return boundary == nullptr || task == boundary ? lender : nullptr;
}

}  // namespace

void refuse_short_lived_borrows(spawned_task& task, std::span<const void* const> captured,
                                task_group& scope) {
  const frame* lender = find_lender(borrower(task, captured), scope.waiting_task());
  if (lender == nullptr) return;
  const std::string name = task.root_frame().name();
  throw usage_error(fmt::format(
      "{}, spawned at {}, borrows a local or a temporary of {}.\n"
      "  That is destroyed before {} is joined, so {} could be left with a dangling reference.\n"
      "  Pass it by value, or make it with scope.make<T>(...), which outlives the join. See lesson "
      "05.",
      name, trace::place_of(task.started_at()), lender->name(), scope.as_object().title(), name));
}

void trace_borrows(spawned_task& task, std::span<const void* const> captured) noexcept {
  frame* lender = find_lender(borrower(task, captured), nullptr);
  if (lender != nullptr) trace::record(trace::borrow_noted{task.id(), lender->id()});
}

}  // namespace orrery::detail
