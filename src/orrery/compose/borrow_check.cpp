#include "orrery/compose/borrow_check.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <functional>

#include "orrery/compose/work.hpp"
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

// The frame that the address lies in, among those of the running task and of the tasks above it.
// With a `boundary`, only among those below that task, and only if the running task is below it.
frame* lender_of(const void* address, const task_record* boundary) noexcept {
  task_record* task = this_thread.task;
  // The stack below the spawner counts too: a function that returned the task had its locals there.
  const void* const on_stack = real_stack_address(address);
  if (std::less<>()(on_stack, this_thread.scheduler->stack_mark()) &&
      std::less<>()(end_of_stack(), on_stack)) {
    return task->top_frame();
  }
  frame* lender = nullptr;
  for (int searched = 0; task != nullptr && task != boundary && searched < most_frames_searched;
       task = task->parent()) {
    for (frame* at = task->top_frame(); at != nullptr && searched++ < most_frames_searched;
         at = at->parent()) {
      if (at->holds(address)) lender = at;
    }
  }
  return boundary == nullptr || task == boundary ? lender : nullptr;
}

[[gnu::always_inline]] inline frame* find_lender(spawned_task& spawned,
                                                 std::span<const void* const> captured,
                                                 const task_record* boundary) noexcept {
  // A task that is ending may spawn from a destructor, when its frames are gone already.
  if (this_thread.task == nullptr || this_thread.task->state() != task_state::running)
    return nullptr;
  for (const auto addresses : {spawned.root_frame().borrows(), captured}) {
    for (const void* address : addresses) {
      if (frame* lender = lender_of(address, boundary)) return lender;
    }
  }
  return nullptr;
}

[[noreturn, gnu::noinline]] void refuse(spawned_task& task, frame& lender, task_group& scope) {
  if (trace::is_on()) {
    trace::record(trace::borrow_refused{task.id(), lender.id(), trace::site_of(task.started_at())});
  }
  const std::string name = task.root_frame().name();
  throw usage_error(fmt::format(
      "{}, spawned at {}, borrows a local or a temporary of {}.\n"
      "  That is destroyed before {} is joined, so {} could be left with a dangling reference.\n"
      "  Pass it by value, or make it with scope.make<T>(...), which outlives the join. See lesson "
      "05.",
      name, trace::place_of(task.started_at()), lender.name(), scope.as_object().title(), name));
}

}  // namespace

void find_borrows_of(operation_base& description, std::vector<const void*>& found) {
  // A with_scope's object is its own scope, which does not exist yet.
  if (std::string_view(description.label()) == trace::labels::scope) return;
  if (const traced_object* object = description.object()) found.push_back(object);
  if (const frame* task = description.task_inside())
    found.insert(found.end(), task->borrows().begin(), task->borrows().end());
  for (std::size_t index = 0; operation_base* inner = description.branch(index); ++index)
    find_borrows_of(*inner, found);
}

void refuse_short_lived_borrows(spawned_task& task, std::span<const void* const> captured,
                                task_group& scope) {
  if (frame* lender = find_lender(task, captured, scope.waiting_task()))
    refuse(task, *lender, scope);
}

void trace_borrows(spawned_task& task, std::span<const void* const> captured) noexcept {
  frame* lender = find_lender(task, captured, nullptr);
  if (lender != nullptr) trace::record(trace::borrow_noted{task.id(), lender->id()});
}

}  // namespace orrery::detail
