// The narrator's words for who and what, and its sentences about schedulers and the program's own
// notes.
#include "replay/story.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "replay/handle.hpp"
#include "replay/lookup.hpp"
#include "replay/narrator.hpp"

namespace orrery::replay {

std::string sentence_for(const recording& run, const state& before, const event& step) {
  const narrator voice(run, before, narrator::numbering::where_needed);
  std::string sentence;
#define ORRERY_TELL(code, title, summary, fields) \
  , [&](const trace::title& e) { sentence = voice.tell(e); }
  handle(step ORRERY_EVENTS(ORRERY_TELL, ORRERY_NO_SENTENCE, ORRERY_NO_FIELD));

  // On the real clock, a long turn is worth a word: nothing else could run meanwhile.
  constexpr std::chrono::milliseconds long_turn(20);
  const task* running = before.acting_task();
  if (running != nullptr && !run.info().simulated &&
      before.time - run.time_at(before.step) >= long_turn) {
    sentence += fmt::format(" It has held the thread for {} without a wait.",
                            format_duration(before.time - run.time_at(running->since)));
  }
  return sentence;
}

std::string title_of_stop(const recording& run, const state& before, const event& step) {
  const narrator voice(run, before, narrator::numbering::always);
  std::string title;
  handle(
      step, [&](const trace::object_stopping& e) { title = voice.stop_phrase(e); },
      [&](const trace::operation_cancelling& e) { title = voice.stop_phrase(e); },
      [&](const trace::task_told_to_stop& e) { title = voice.stop_phrase(e); });
  return title;
}

std::string narrator::who(task_id id) const {
  const task_life* life = run_.history().find(id);
  const std::size_t* uses =
      life != nullptr ? lookup(run_.history().name_uses, life->name) : nullptr;
  if (numbers_ == numbering::where_needed && uses != nullptr && *uses == 1) return life->name;
  return title_of(run_, now_, id);
}

std::string narrator::actor() const {
  if (const task* running = now_.acting_task()) return who(running->id);
  if (now_.threads.empty()) return "The program";
  const thread& acting = now_.threads[now_.acting_thread];
  if (const object* scheduler = now_.find(acting.scheduler);
      scheduler != nullptr && !scheduler->name.empty()) {
    return "The " + title_of(run_, *scheduler);
  }
  if (acting.scheduler != object_id::none) return "The scheduler";
  if (acting.role == trace::thread_role::pool_worker) return "A pool worker";
  return now_.acting_thread == 0 ? "The program" : fmt::format("Thread {}", now_.acting_thread + 1);
}

// An operation that had to wait is served on someone else's turn, but still for its own task.
std::string narrator::actor_or_owner(operation_id id) const {
  const operation* op = now_.find(id);
  return op != nullptr ? who(op->owner) : actor();
}

std::string narrator::innermost_frame() const {
  const task* running = now_.acting_task();
  return running == nullptr || running->frames.empty() ? actor()
                                                       : name_of(run_, running->frames.back());
}

std::string narrator::what(operation_id id) const {
  const operation* op = now_.find(id);
  if (op == nullptr) return "an operation";
  if (run_.label(op->label) == trace::labels::task) return who(op->task);
  std::string name = short_name_of(run_, now_, *op);
  if (run_.label(op->label) == trace::labels::future) {
    name = "wait for " + who(op->task);
    if (op->set == object_id::none) return "the " + name;
  }
  if (op->set != object_id::none) return fmt::format("the {} in slot {}", name, op->slot);
  return fmt::format("the {} of {}", name, who(op->owner));
}

// Only for text that begins with our own words: a task's name keeps its case.
std::string narrator::capitalized(std::string text) {
  if (text.rfind("the ", 0) == 0) text.front() = 'T';
  return text;
}

std::string narrator::at(site_id site) const {
  return at_place(run_, site);
}

std::string narrator::tell(const trace::gap& e) const {
  return fmt::format(
      "Events are missing here: {} of the trace could not be read. What follows may be "
      "wrong until the next snapshot.",
      count_of(e.chunks, "chunk"));
}

std::string narrator::tell(const trace::state_learned& e) const {
  const auto tasks = std::count_if(now_.tasks.begin(), now_.tasks.end(), [&e](const auto& each) {
    return each.second.scheduler == e.scheduler;
  });
  return fmt::format("{} describes what it has: {}. How they came to be so is not known.", actor(),
                     count_of(static_cast<std::uint64_t>(tasks), "task"));
}

std::string narrator::tell(const trace::scheduler_started& e) const {
  const object* scheduler = now_.find(e.scheduler);
  const bool is_named = scheduler != nullptr && !scheduler->name.empty();
  return fmt::format("The scheduler{} starts, on the {} clock.{}",
                     is_named ? fmt::format(" \"{}\"", printable(scheduler->name)) : "",
                     e.simulated ? "simulated" : "real",
                     e.seeded ? fmt::format(" Seed {} picks among the ready tasks.", e.seed) : "");
}

std::string narrator::tell(const trace::scheduler_finished& e) const {
  return fmt::format("No work is left, so {} stops and run() returns.", what(e.scheduler));
}

std::string narrator::tell(const trace::clock_jumped& e) const {
  return fmt::format("The simulated clock jumps {} ahead, to the next deadline.",
                     format_duration(as_run_time(e.by)));
}

std::string narrator::tell(const trace::printed& e) const {
  return fmt::format("{} prints \"{}\"{}.", innermost_frame(), printable(e.line), at(e.site));
}

std::string narrator::tell(const trace::watched& e) const {
  return fmt::format("{} reports {} = {}{}.", innermost_frame(), printable(e.name),
                     printable(e.value), at(e.site));
}

std::string narrator::tell(const trace::marked& e) const {
  return fmt::format("{} marks \"{}\"{}.", innermost_frame(), printable(e.note), at(e.site));
}

}  // namespace orrery::replay
