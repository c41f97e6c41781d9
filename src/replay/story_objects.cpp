// The sentences about scopes, channels, locks and buffers.
#include <fmt/format.h>

#include "replay/narrator.hpp"

namespace orrery::replay {
namespace {

bool is_known_scope(const object* any) {
  return any != nullptr && is_scope(any->kind);
}

bool is_kind(const object* any, object_kind kind) {
  return any != nullptr && any->kind == kind;
}

}  // namespace

std::string narrator::tell(const trace::object_opened& e) const {
  if (is_scope(e.kind)) {
    return fmt::format("{} opens {}{}.", actor(), what(e.object), e.name.empty() ? "" : at(e.site));
  }
  return fmt::format("{} first uses {}.", actor(), what(e.object));
}

std::string narrator::stop_phrase(const trace::object_stopping& e) const {
  const std::string target = what(e.object);
  const bool is_set = is_kind(now_.find(e.object), object_kind::set);
  switch (e.why) {
    case stop_reason::asked:
      return fmt::format(fmt::runtime(is_set ? "{} drains {}" : "{} asks {} to stop"), actor(),
                         target);
    case stop_reason::failure: {
      const task* running = now_.acting_task();
      const bool is_culprit = running != nullptr && !running->exception.empty();
      return fmt::format("{} has failed, so {} stops the rest", is_culprit ? actor() : "A task",
                         target);
    }
    case stop_reason::deadlock:
      return fmt::format(
          "Deadlock: every task waits, and nothing can wake any of them, so {} cancels them all",
          target);
    case stop_reason::shutdown:
      return fmt::format("shutdown() was called, so {} cancels every task", target);
    default:
      return fmt::format("The request to stop passes on to {}{}",
                         is_set ? "the operations of " : "", target);
  }
}

std::string narrator::tell(const trace::object_stopping& e) const {
  const object* stopped = now_.find(e.object);
  std::string request = fmt::format("{}{}.", stop_phrase(e), at(e.site));
  if (!is_known_scope(stopped) || stopped->level == 0) return request;
  return fmt::format("{} {} {} still inside.", request, count_of(stopped->level, "task"),
                     stopped->level == 1 ? "is" : "are");
}

std::string narrator::tell(const trace::object_closed& e) const {
  const object* closed = now_.find(e.object);
  std::string closing = fmt::format("{} closes {}{}.", actor(), what(e.object), at(e.site));
  if (is_known_scope(closed)) return closing + " It takes no more tasks, and those inside go on.";
  if (closed == nullptr || closed->level == 0) return closing;
  return fmt::format("{} Receivers still get the {} inside.", closing,
                     count_of(closed->level, "item"));
}

std::string narrator::tell(const trace::object_ended& e) const {
  if (!is_known_scope(now_.find(e.object)))
    return fmt::format("That is the end of {}.", what(e.object));
  const object_life* life = run_.history().find(e.object);
  const std::string joined =
      fmt::format("Every task in {} has ended, so it is joined", what(e.object));
  // An async_scope may be joined long after it has drained.
  if (life == nullptr || life->stopping > now_.step || life->kind != object_kind::scope)
    return joined + ".";
  const run_time length = now_.time - run_.time_at(life->stopping);
  return fmt::format("{}. Its drain took {}.", joined,
                     length == run_time{} ? "no time" : format_duration(length));
}

std::string narrator::tell(const trace::item_sent& e) const {
  return fmt::format(
      "{} {} item #{} into {}.", actor_or_owner(e.operation),
      e.operation == operation_id::none ? "sends" : "was waiting to send, and now gets", e.item,
      what(e.channel));
}

std::string narrator::tell(const trace::item_received& e) const {
  return fmt::format("{} {} item #{} from {}.", actor_or_owner(e.operation),
                     e.operation == operation_id::none ? "receives" : "was waiting, and is handed",
                     e.item, what(e.channel));
}

std::string narrator::tell(const trace::permit_taken& e) const {
  const std::string taker = e.task != task_id::none ? who(e.task) : actor();
  if (is_kind(now_.find(e.object), object_kind::mutex))
    return fmt::format("{} now holds {}.", taker, what(e.object));
  return fmt::format("{} takes a permit from {}, which has {} left.", taker, what(e.object),
                     e.left);
}

std::string narrator::tell(const trace::permit_returned& e) const {
  if (is_kind(now_.find(e.object), object_kind::mutex))
    return fmt::format("{} unlocks {}.", actor(), what(e.object));
  return fmt::format("{} gives a permit to {}, which now has {}.", actor(), what(e.object), e.left);
}

std::string narrator::tell(const trace::event_changed& e) const {
  return fmt::format("{} {} {}.", actor(), e.is_set ? "sets" : "resets", what(e.object));
}

std::string narrator::tell(const trace::buffer_moved& e) const {
  const std::string buffer = fmt::format("Buffer {} of {}", e.buffer, what(e.pool));
  switch (e.to) {
    case buffer_place::pool: return buffer + " goes back to the pool.";
    case buffer_place::channel:
      return fmt::format("{} now lies in {}.", buffer, what(object_id{e.owner}));
    case buffer_place::operation:
      return fmt::format("{} now belongs to {}.", buffer, what(operation_id{e.owner}));
    case buffer_place::kernel:
      return fmt::format("{} now belongs to the kernel, for {}.", buffer,
                         what(operation_id{e.owner}));
    case buffer_place::task: break;
  }
  return fmt::format("{} now belongs to {}.", buffer,
                     e.owner != 0 ? who(task_id{e.owner}) : "code outside any task");
}

}  // namespace orrery::replay
