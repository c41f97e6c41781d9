#include "orrery/compose/task_group.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <exception>

#include "orrery/trace/source_names.hpp"

namespace orrery::detail {

void spawned_task::arrive() noexcept {
  group->receive(*this);
}

task_record* spawned_task::parent() noexcept {
  return group->waiting_task();
}

task_origin spawned_task::origin() noexcept {
  return {.scope = group->as_object().id()};
}

void spawned_task::report_trouble(const ending& how) noexcept {
  if (how.failed()) {
    group->task_failed(*this, how);
  } else {
    group->task_cancelled();
  }
}

std::string spawned_task::obituary(const ending& how) {
  return fmt::format("orrery: task {}, spawned at {} in {}, ended with an exception: {}\n",
                     root_frame().name(), trace::place_of(started_at()), group->as_object().title(),
                     how.message());
}

void terminate_for(const std::string& obituary) noexcept {
  std::fputs(obituary.c_str(), stderr);
  std::fputs(
      "  An async_scope has nobody to throw it to. Catch it inside the task, or use with_scope,\n"
      "  or take it from the future of get_token().spawn_future. See lesson 05.\n",
      stderr);
  std::terminate();
}

void task_group::stop(stop_reason why) noexcept {
  if (stopping_ == why) return;
  stopping_ = why;
  for (spawned_task& task : tasks_) task.request_stop(why);
}

}  // namespace orrery::detail
