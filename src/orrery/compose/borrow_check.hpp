// The commonest coroutine bug is a spawned task that outlives what it borrowed. This looks for it.
//
// A coroutine's locals are in its frame, or on the stack if they need not survive a wait. So at the
// spawn we compare each address that the new task borrows with the frames and the stack above it.
#pragma once

#include <span>

#include "orrery/compose/task_group.hpp"

namespace orrery::detail {

// Throws usage_error if the task borrows something that will be gone before `scope` is joined.
void refuse_short_lived_borrows(spawned_task& task, std::span<const void* const> captured,
                                task_group& scope);

// For an async_scope, where such a borrow may be sound: tells the trace whose frame it is from.
void trace_borrows(spawned_task& task, std::span<const void* const> captured) noexcept;

}  // namespace orrery::detail
