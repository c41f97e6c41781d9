#include "replay/diff.hpp"

#include <algorithm>
#include <functional>
#include <type_traits>

#include "replay/handle.hpp"
#include "replay/lookup.hpp"
#include "replay/names.hpp"
#include "replay/playback.hpp"

namespace orrery::replay {
namespace {

// A hash that stands for a thing in either run.
using likeness = std::uint64_t;

likeness combine(likeness so_far, std::uint64_t next) {
  const likeness mixed = (so_far ^ next) * 0x9e3779b97f4a7c15U;
  return mixed ^ (mixed >> 29U);
}

likeness likeness_of_text(std::string_view text) {
  return std::hash<std::string_view>{}(text);
}

struct compared_step {
  likeness what = 0;
  step_number step = 0;
};

// A run with its timing and its numbers taken out.
class timeless_run {
 public:
  timeless_run(const recording& run, bool compares_lines)
      : run_(run), compares_lines_(compares_lines) {
    each_step(run, [this](const state& before, const event& next) { add(before, next); });
  }

  std::map<likeness, std::vector<compared_step>> threads;
  std::unordered_map<task_id, likeness> tasks;

 private:
  void add(const state& before, const event& next) {
    const thread acting = before.threads.empty() ? thread{} : before.threads[before.acting_thread];
    handle(
        next,
        [&](const trace::task_started& e) {
          const task* made = before.find(e.task);
          // A task from another thread, or a branch, starts on nobody's turn.
          const task_id spawner = made != nullptr ? made->woken_by.task : acting.running;
          tasks[e.task] = numbered(
              combine(combine(of(before, spawner), of(before, e.site)), of(before, e.task)));
        },
        [&](const trace::object_opened& e) {
          objects_.try_emplace(e.object, numbered(combine(of(before, e.site), of(before, e.name))));
        });
    const bool is_timing =
        is_one_of<trace::clock_jumped, trace::work_began, trace::work_ended, trace::operation_woken,
                  trace::operation_backs_off, trace::state_learned>(next);
    if (is_timing || !run_.is_notable(before.step + 1)) return;

    likeness what = combine(next.index(), of(before, acting.running));
    const auto add_field = [&](trace::text name, trace::text /*type*/, auto field) {
      const bool is_incidental = name == "clock" || name == "simulated" || name == "seeded" ||
                                 name == "seed" || name == "owner";
      if (!is_incidental) what = combine(what, of(before, field));
    };
    each_field_of(next, add_field);
    const likeness lane = before.acting_thread == 0 ? 0 : 1 + of(before, acting.scheduler);
    threads[lane].push_back({what, before.step + 1});
  }

  // Tells apart those that are otherwise alike, by the order in which they came.
  likeness numbered(likeness kind) { return combine(kind, ++counts_[kind]); }

  template <class Field>
  likeness of(const state& now, Field field) {
    if constexpr (std::is_same_v<Field, trace::text>) {
      return likeness_of_text(field);
    } else if constexpr (std::is_same_v<Field, label_id>) {
      return likeness_of_text(run_.label(field));
    } else if constexpr (std::is_same_v<Field, site_id>) {
      const auto [known, is_new] = sites_.try_emplace(field);
      const site* where = is_new ? run_.find(field) : nullptr;
      if (where != nullptr)
        known->second = likeness_of_text(compares_lines_ ? place_of(run_, field) : where->function);
      return known->second;
    } else if constexpr (std::is_same_v<Field, task_id>) {
      if (const likeness* known = lookup(tasks, field)) return *known;
      const task* unstarted = now.find(field);
      return unstarted != nullptr ? of(now, unstarted->function) : 0;
    } else if constexpr (std::is_same_v<Field, object_id>) {
      const likeness* known = lookup(objects_, field);
      return known != nullptr ? *known : 0;
    } else if constexpr (std::is_same_v<Field, operation_id>) {
      const operation* op = now.find(field);
      if (op == nullptr) return 0;
      return combine(combine(combine(of(now, op->owner), of(now, op->object)), of(now, op->label)),
                     combine(of(now, op->site), op->slot));
    } else {
      return static_cast<likeness>(field);
    }
  }

  const recording& run_;
  bool compares_lines_;
  std::unordered_map<object_id, likeness> objects_;
  std::unordered_map<site_id, likeness> sites_;
  std::unordered_map<likeness, std::uint64_t> counts_;
};

bool has_same_sources(const recording& first, const recording& second) {
  const auto texts_of = [](const recording& run) {
    std::set<std::string_view> texts;
    for (const auto& [path, text] : run.sources()) texts.insert(text);
    return texts;
  };
  return first.sources().empty() || second.sources().empty() || texts_of(first) == texts_of(second);
}

std::optional<std::array<step_number, 2>> parting_of(timeless_run& first, timeless_run& second) {
  for (const auto& [lane, steps] : second.threads) first.threads.try_emplace(lane);
  std::optional<std::array<step_number, 2>> earliest;
  for (const auto& [lane, ours] : first.threads) {
    const std::vector<compared_step>& theirs = second.threads[lane];
    const auto [our_step, their_step] =
        std::mismatch(ours.begin(), ours.end(), theirs.begin(), theirs.end(),
                      [](const auto& a, const auto& b) { return a.what == b.what; });
    const std::array<step_number, 2> parting{our_step != ours.end() ? our_step->step : never,
                                             their_step != theirs.end() ? their_step->step : never};
    const step_number soonest = earliest ? std::min((*earliest)[0], (*earliest)[1]) : never;
    if (std::min(parting[0], parting[1]) < soonest) earliest = parting;
  }
  return earliest;
}

task_state fate_of(const task_life& life) {
  return life.ended == never ? task_state::waiting : life.spans.back().state;
}

}  // namespace

difference difference_between(const recording& first, const recording& second) {
  difference found;
  found.compares_lines = has_same_sources(first, second);
  std::array<timeless_run, 2> runs{timeless_run(first, found.compares_lines),
                                   timeless_run(second, found.compares_lines)};
  found.parting = parting_of(runs[0], runs[1]);

  std::vector<changed_task> pairs;
  std::unordered_map<likeness, std::size_t> places;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const auto& [id, life] : (side == 0 ? first : second).history().tasks) {
      const likeness* key = lookup(runs[side].tasks, id);
      if (key == nullptr) continue;
      const auto [place, is_new] = places.try_emplace(*key, pairs.size());
      if (is_new) pairs.emplace_back();
      pairs[place->second].lives[side] = &life;
    }
  }
  for (const changed_task& pair : pairs) {
    const auto [ours, theirs] = pair.lives;
    if (ours == nullptr || theirs == nullptr || fate_of(*ours) != fate_of(*theirs) ||
        ours->exception != theirs->exception) {
      found.tasks.push_back(pair);
    }
  }
  return found;
}

}  // namespace orrery::replay
