// Puts what the inspector says into words.
#include <fmt/format.h>

#include <algorithm>

#include "panels/inspector.hpp"
#include "replay/names.hpp"
#include "replay/outline.hpp"

namespace orrery::visualizer {
namespace {

using replay::task_role;
using replay::with_commas;

constexpr std::size_t most_in_list = 12;

class writer {
 public:
  explicit writer(const session& shown) : shown_(&shown), run_(&shown.run()), now_(&shown.now()) {}

  dossier write() {
    const selection chosen = shown_->selected();
    const replay::task* actor = now_->acting_task();
    for (const auto& [id, task] : now_->tasks) {
      // With none running, the step is about the task that has just paused or been woken.
      if (actor == nullptr && task.since == now_->step) actor = &task;
    }
    if (chosen.object != object_id::none) {
      describe_object(chosen.object);
    } else if (chosen.task != task_id::none || actor != nullptr) {
      describe_task(chosen.task != task_id::none ? chosen.task : actor->id);
    } else {
      describe_run();
    }
    return std::move(written_);
  }

 private:
  // Consecutive entries of one label show it once.
  void add(const std::string& label, std::string text, selection link = {}, step_number step = 0) {
    if (text.empty()) return;
    written_.facts.push_back({label == label_ ? "" : label, std::move(text), link, step});
    label_ = label;
  }

  void add_step(const std::string& label, step_number step) {
    if (step > shown_->step()) return;
    add(label,
        fmt::format("step {}, {}", with_commas(step), replay::format_time(run_->time_at(step))), {},
        step);
  }

  [[nodiscard]] std::string placed(const std::string& text, site_id site) const {
    const std::string place = replay::place_of(*run_, site);
    return place.empty() ? text : fmt::format("{}, {}", text, place);
  }

  void add_watches() {
    for (const auto& [name, values] : shown_->past().watches) {
      const std::size_t seen = replay::count_until(values, shown_->step());
      if (seen == 0) continue;
      add("watched", replay::printable(name + " = " + values[seen - 1].text), {},
          values[seen - 1].step);
    }
  }

  void add_wait(const replay::task& task) {
    const replay::operation* wait = now_->find(task.waiting_on);
    if (task.state != task_state::waiting || wait == nullptr) return;
    replay::wait_chain chain = chain_of(*run_, *now_, task);
    if (std::any_of(chain.links.begin() + 1, chain.links.end(),
                    [](const auto& link) { return link.task != task_id::none; })) {
      add("why", chain.verdict);
      written_.waits = std::move(chain);
      return;
    }
    const auto link_of = [](const replay::operation& operation) {
      return operation.task != task_id::none ? selection{operation.task, {}}
                                             : selection{{}, operation.object};
    };
    add("waits for", replay::description_of(*run_, *now_, *wait), link_of(*wait));
    if (wait->children.size() < 2) return;
    std::size_t listed = 0;
    for (const replay::operation_id id : wait->children) {
      const replay::operation* branch = now_->find(id);
      if (branch == nullptr) continue;
      if (++listed > most_in_list) break;
      add("waits for", "› " + replay::description_of(*run_, *now_, *branch), link_of(*branch));
    }
  }

  // Innermost first: the task's own frames, and then those of the tasks above it.
  void add_stack(const replay::task& innermost) {
    std::size_t listed = 0;
    const replay::task* task = &innermost;
    for (; task != nullptr && listed < most_in_list; task = now_->find(now_->parent_of(*task))) {
      site_id site = task->site;
      auto frame = task->frames.rbegin();
      for (; frame != task->frames.rend() && ++listed < most_in_list; ++frame) {
        add("stack", placed(replay::name_of(*run_, *frame), site));
        site = frame->awaited_at;
      }
      if (frame != task->frames.rend()) {
        add("stack", replay::count_of(static_cast<std::uint64_t>(task->frames.rend() - frame),
                                      "more frame"));
        site = task->frames.front().awaited_at;
      }
      add("stack", placed(shown_->title_of(task->id), site), {task->id, {}});
      ++listed;
    }
    if (task != nullptr) add("stack", "and more above");
  }

  void add_origin(const replay::task_life& life) {
    if (life.role == task_role::branch) {
      add("role",
          fmt::format("run by {} in {}", replay::printable(run_->label(life.branch_of)),
                      shown_->title_of(life.parent)),
          {life.parent, {}});
    } else if (life.scope != object_id::none) {
      add("role",
          (life.role == task_role::body ? "the body of " : "a child of ") +
              shown_->title_of(life.scope),
          {{}, life.scope});
    }
  }

  [[nodiscard]] std::string waker_of(const replay::task& task) const {
    const replay::task_life* life = shown_->past().find(task.id);
    const step_number woken = task.woken_by.step;
    const bool by_timer = task.woken_by.task == task_id::none && life != nullptr &&
                          woken > life->started && woken < life->told_to_stop &&
                          run_->label(life->span_at(woken - 1).waiting_for) == trace::labels::timer;
    return by_timer ? "its timer" : actor_of(*shown_, task.woken_by);
  }

  void describe_live_task(const replay::task& task) {
    written_.badges = badges_of(*shown_, task);
    written_.badges.insert(written_.badges.begin(),
                           {std::string(words_for(task.state)), tone_of(task.state)});
    add("exception", replay::printable(task.exception));
    add_wait(task);
    if (task.state == task_state::created) {
      add("so far", "Its function was called, and none of its body has run.");
    }
    if (task.woken_by.step != 0) {
      add(task.state == task_state::created ? "made by" : "woken by",
          fmt::format("{}, step {}", waker_of(task), with_commas(task.woken_by.step)),
          {task.woken_by.task, {}}, task.woken_by.step);
    }
    if (task.lender != task_id::none) {
      add("borrows", "from " + shown_->title_of(task.lender), {task.lender, {}});
    }
  }

  // Goes on from the wake and the stop request, which have entries of their own.
  void add_causes(const replay::task_life& life, const replay::task* task) {
    constexpr std::size_t most_causes = 6;
    for (const auto& cause : causes_of(*run_, life.id, shown_->step(), most_causes)) {
      if (cause.step == life.started) return;  // nothing has woken it yet
      const bool is_told =
          (task != nullptr && cause.step == task->woken_by.step) ||
          cause.step == life.told_to_stop ||
          (life.drain && cause.step == shown_->past().drains[*life.drain].asked.step);
      if (!is_told) add("because", cause.text, {cause.by, {}}, cause.step);
    }
  }

  void describe_task(task_id id) {
    written_.title = shown_->title_of(id);
    const replay::task* task = now_->find(id);
    const replay::task_life* life = shown_->past().find(id);
    if (task != nullptr) {
      describe_live_task(*task);
    } else if (life != nullptr && life->ended <= shown_->step()) {
      const task_state end = life->spans.back().state;
      written_.badges = {{std::string(words_for(end)), tone_of(end)}};
      add("exception", replay::printable(life->exception));
      add_step("ended", life->ended);
    } else {
      written_.badges = {{"does not exist at this step"}};
      if (life != nullptr)
        add("starts", "at step " + with_commas(life->started), {}, life->started);
    }
    if (life != nullptr && life->drain && life->told_to_stop <= shown_->step()) {
      const replay::drain& drain = shown_->past().drains[*life->drain];
      add("stopped", drain.title, {drain.asked.task, {}}, drain.asked.step);
    }
    if (life != nullptr) add_causes(*life, task);
    add_watches();
    if (task != nullptr && task->state != task_state::created) add_stack(*task);
    if (life == nullptr) return;
    add_origin(*life);
    life->began_unseen ? add("started", "before the trace knew of it")
                       : add_step("started", life->started);
  }

  void describe_object(object_id id) {
    written_.title = shown_->title_of(id);
    const replay::object* object = now_->find(id);
    if (object == nullptr) {
      written_.badges = {{"does not exist at this step"}};
    } else {
      written_.badges = {object->stopping ? badge{"stopping", tone::stop, icon::stop}
                                          : badge{object->closed ? "closed" : "open"}};
      add_contents(*object);
    }
    if (const replay::object_life* life = shown_->past().find(id)) {
      add("made at", replay::place_of(*run_, life->site));
      life->began_unseen ? add("opened", "before the trace knew of it")
                         : add_step("opened", life->opened);
      add_step("stopped", life->stopping);
      add_step("ended", life->ended);
    }
    add_watches();
  }

  void add_contents(const replay::object& object) {
    using kind = replay::object_kind;
    if (object.kind != kind::scheduler && object.kind != kind::mutex &&
        object.kind != kind::event) {
      const bool counts_free = object.kind == kind::semaphore || object.kind == kind::buffer_pool;
      add(counts_free ? "free" : "holds",
          with_commas(object.level) +
              (object.capacity == 0 ? "" : " of " + with_commas(object.capacity)));
      const replay::object_life* life = shown_->past().find(object.id);
      const std::string at_least = life != nullptr && life->began_unseen ? "at least " : "";
      if (!counts_free) add("high water", at_least + with_commas(object.high_water));
    }
    if (object.items_sent > 0) add("sent", replay::count_of(object.items_sent, "item"));
    if (object.holder != task_id::none) {
      add("held by", shown_->title_of(object.holder), {object.holder, {}});
    }
    const auto& waiters = shown_->census().waiters.of(object.id);
    const std::size_t count = waiters.size();
    for (std::size_t index = 0; index < std::min(count, most_in_list); ++index) {
      const replay::operation& waiter = *waiters[index];
      add("waiting",
          fmt::format("{}, in {}", shown_->title_of(waiter.owner),
                      replay::short_name_of(*run_, *now_, waiter)),
          {waiter.owner, {}});
    }
    if (count > most_in_list) add("waiting", with_commas(count - most_in_list) + " more");
  }

  void describe_run() {
    written_.title = shown_->name();
    add_watches();
    add("tasks", fmt::format("{} now, {} in all", with_commas(now_->tasks.size()),
                             with_commas(shown_->past().tasks.size())));
    add("lasts", replay::format_duration(run_->time_at(run_->last_step())));
    const replay::trace_info& info = run_->info();
    if (info.seed) add("seed", std::to_string(*info.seed));
    if (info.exit) {
      add("exit", info.exit->signal != 0 ? fmt::format("killed by signal {}", info.exit->signal)
                                         : fmt::format("status {}", info.exit->status));
    }
    add("inspect", "Click a task or an object, or press ↓.");
  }

  const session* shown_;
  const replay::recording* run_;
  const replay::state* now_;
  dossier written_;
  std::string label_;
};

}  // namespace

dossier dossier_of(const session& shown) {
  return writer(shown).write();
}

}  // namespace orrery::visualizer
