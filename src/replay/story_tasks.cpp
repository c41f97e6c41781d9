// The sentences about tasks.
#include <fmt/format.h>

#include "replay/narrator.hpp"

namespace orrery::replay {

std::string narrator::tell(const trace::task_created& e) const {
  task made;
  made.function = e.function;
  const std::string caller = innermost_frame();
  const std::string callee = name_of(run_, made);
  const auto number = static_cast<std::uint64_t>(e.task);
  // run() wraps an operation in a task, which is named after the function that called run().
  if (now_.acting_task() == nullptr && callee == "main")
    return fmt::format("run() makes task #{} for main.", number);
  return fmt::format("{} calls {}, which makes task #{}. None of its body has run.", caller, callee,
                     number);
}

std::string narrator::tell(const trace::task_named& e) const {
  return fmt::format("Task #{} is named \"{}\".", static_cast<std::uint64_t>(e.task),
                     printable(e.name));
}

std::string narrator::tell(const trace::task_dropped& e) const {
  return fmt::format("{} is destroyed without ever having started: its body never ran.",
                     who(e.task));
}

std::string narrator::tell(const trace::task_sent& e) const {
  return fmt::format("{} hands the task {} to {}{}.", actor(), who(e.task), what(e.scheduler),
                     at(e.site));
}

std::string narrator::tell(const trace::task_started& e) const {
  const std::string started = who(e.task);
  const std::string_view queued = e.at_once ? "It runs next." : "It joins the ready queue.";
  if (e.role == task_role::root)
    return fmt::format("{} starts as a root task{}. {}", started, at(e.site), queued);
  if (e.role == task_role::body)
    return fmt::format("{} starts as the body of {}. {}", started, what(e.scope), queued);
  if (e.role == task_role::child && now_.acting_task() == nullptr) {
    return fmt::format("{} arrives in {}{}. {}", started, what(e.scope), at(e.site), queued);
  }
  if (e.role == task_role::child) {
    return fmt::format("{} spawns {} in {}{}. {}", actor(), started, what(e.scope), at(e.site),
                       queued);
  }
  const task_life* life = run_.history().find(e.task);
  const std::string_view label = run_.label(life != nullptr ? life->branch_of : label_id::none);
  const std::string where =
      label == trace::labels::shield ? "behind a shield" : fmt::format("under {}", label);
  return fmt::format("{} starts {} {}{}. {}", actor_or_owner(e.operation), started, where,
                     at(e.site), queued);
}

std::string narrator::tell(const trace::task_resumed& e) const {
  const task* resumed = now_.find(e.task);
  const task_life* life = run_.history().find(e.task);
  const bool is_first_turn = life == nullptr || life->span_at(now_.step).begin == life->started;
  if (resumed == nullptr || is_first_turn) return who(e.task) + " runs.";
  return fmt::format("{} runs again, from where it paused{}.", who(e.task), at(resumed->site));
}

std::string narrator::tell(const trace::child_awaited& e) const {
  const task* child = now_.find(e.child);
  const bool was_made_earlier = child != nullptr && run_.is_notable(child->since);
  return fmt::format(
      "{} awaits {}{}, which runs at once.", innermost_frame(),
      child != nullptr ? (was_made_earlier ? title_of(run_, now_, e.child) : name_of(run_, *child))
                       : "a child",
      at(e.site));
}

std::string narrator::tell(const trace::child_ended& e) const {
  const task* running = now_.acting_task();
  if (running == nullptr || running->frames.empty()) return "A child returns.";
  const auto& frames = running->frames;
  const std::string parent = frames.size() > 1 ? name_of(run_, frames[frames.size() - 2]) : actor();
  const std::string place = at(frames.back().awaited_at);
  if (e.result == outcome::succeeded)
    return fmt::format("{} returns to {}{}.", innermost_frame(), parent, place);
  return fmt::format("{} has unwound, and {} goes on up to {}{}.", innermost_frame(),
                     e.result == outcome::failed ? "the exception" : "the cancellation", parent,
                     place);
}

std::string narrator::tell(const trace::exception_escaped& e) const {
  return fmt::format("An exception leaves {}: \"{}\".", innermost_frame(),
                     first_line_of(e.message));
}

std::string narrator::tell(const trace::task_yielded& e) const {
  return fmt::format("{} {}{}, and goes to the back of the ready queue.", actor(),
                     e.out_of_budget ? "has had a long turn without having to wait" : "yields",
                     at(e.site));
}

std::string narrator::tell(const trace::task_waits& e) const {
  const operation* awaited = now_.find(e.operation);
  if (awaited == nullptr) return actor() + " waits.";
  const std::string frame = innermost_frame();
  return fmt::format("{} pauses{}{} to wait for {}.", actor(),
                     frame != actor() ? " in " + frame : "", at(awaited->site),
                     description_of(run_, now_, *awaited));
}

std::string narrator::stop_phrase(const trace::task_told_to_stop& e) const {
  if (e.why != stop_reason::abandoned) return who(e.task) + " is told to stop";
  return fmt::format("Nobody holds the future of {} any more, so it is told to stop", who(e.task));
}

std::string narrator::tell(const trace::task_told_to_stop& e) const {
  const task* told = now_.find(e.task);
  if (told == nullptr) return stop_phrase(e) + ".";
  if (told->state != task_state::waiting) {
    return fmt::format("{}. It is {}, so it will find out at its next wait.", stop_phrase(e),
                       to_string(told->state));
  }
  return fmt::format("{} while it waits{} for {}.", stop_phrase(e), at(told->site),
                     waiting_for(run_, now_, *told));
}

std::string narrator::tell(const trace::cancellation_thrown& e) const {
  return fmt::format("`cancelled` is thrown in {}{}.", innermost_frame(), at(e.site));
}

std::string narrator::tell(const trace::task_ended& e) const {
  if (e.result == outcome::succeeded) return actor() + " is done.";
  return fmt::format("{} has unwound, and ends as {}.", actor(), to_string(e.result));
}

std::string narrator::tell(const trace::borrow_noted& e) const {
  return fmt::format("{} borrows a local of {}, which has to outlive it.", who(e.task),
                     now_.find(e.lender) != nullptr ? who(e.lender) : innermost_frame());
}

std::string narrator::tell(const trace::value_dropped& e) const {
  const std::string maker =
      e.task != task_id::none ? who(e.task) : with_article(run_.label(e.label));
  return fmt::format("The value from {} is dropped, unread.", maker);
}

std::string narrator::tell(const trace::error_dropped& e) const {
  return fmt::format("An error{} has nobody to go to, and is kept only here: \"{}\".",
                     e.task != task_id::none ? " of " + who(e.task) : "", first_line_of(e.message));
}

std::string narrator::tell(const trace::task_detached& e) const {
  return fmt::format("{} did not win the when_any. It runs on in its scope.", who(e.task));
}

std::string narrator::tell(const trace::spawn_refused& e) const {
  return fmt::format("{} is turned away{}: {} takes no more tasks.", who(e.task), at(e.site),
                     what(e.by));
}

}  // namespace orrery::replay
