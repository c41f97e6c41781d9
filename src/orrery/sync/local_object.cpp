#include "orrery/sync/local_object.hpp"

#include <fmt/format.h>

#include "orrery/core/scheduler_core.hpp"
#include "orrery/trace/record.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery::detail {

bool local_object::try_to_claim() noexcept {
  const void* const thread = &this_thread;
  const void* const us = this_thread.scheduler != nullptr ? this_thread.scheduler : thread;
  const void* user = user_.load();
  if (user == us) return true;
  // What main() filled before run() may be used by the tasks of that run().
  const bool is_taken = user != this && user != thread;
  if (is_taken && !is_free_to_move()) return false;
  // Another scheduler may be describing it this very moment.
  const auto no_snapshot = user != thread ? hold_off_snapshots() : std::unique_lock<std::mutex>();
  if (!user_.compare_exchange_strong(user, us)) return false;
  if (this_thread.scheduler != nullptr) this_thread.scheduler->note_claim();
  if (trace::is_on()) {
    trace::note_handover();
    describe();
  }
  return true;
}

trace::object_id local_object::id() noexcept {
  return is_ours() || try_to_claim() ? traced_object::id() : trace::object_id::none;
}

void local_object::refuse(std::source_location site) const {
  throw usage_error(fmt::format(
      "{} was used{} from a second scheduler or thread. It takes no lock, so it belongs to one.\n"
      "  Between threads, use a shared_channel. A socket can move while it is idle, unless a "
      "connection_manager made it. See lesson 08.",
      title(), site.line() != 0 ? " at " + trace::place_of(site) : ""));
}

void local_object::access_or_abort() noexcept {
  if (is_ours() || try_to_claim()) return;
  contract_violation(
      fmt::format("{} was released on a second scheduler or thread. It belongs to one.", title()));
}

void local_object::snapshot(scheduler_core& taker) noexcept {
  const void* const user = user_.load();
  const bool is_unused = user == this || user == &this_thread;
  if (user == &taker || (is_unused && (is_in_trace() || taker.is_new_to_trace()))) describe();
  if (user == &taker) describe_parts();
}

void local_object::leave(scheduler_core& finished) noexcept {
  if (user_.load() == &finished) user_.store(this);
}

scheduler_core* local_object::home() const noexcept {
  return user_.load() == this_thread.scheduler ? this_thread.scheduler : nullptr;
}

}  // namespace orrery::detail
