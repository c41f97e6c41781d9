// swallowed_cancellation and slow_drain: a task that was told to stop does not, or not soon.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "replay/check.hpp"
#include "replay/drains.hpp"

namespace orrery::replay {
namespace {

class cancellation_check final : public check {
 public:
  cancellation_check(const recording& run, run_time slow_drain) : check(run), limit_(slow_drain) {}

  void see(const state& before, const event& next, finding_list& found) override {
    if (const auto* stall = std::get_if<trace::process_stalled>(&next)) {
      note_stall(before.time - std::min(before.time, as_run_time(stall->length)), before.time);
    }
    const task* actor = before.acting_task();
    if (actor == nullptr) return;
    handle(
        next,
        [&](const trace::cancellation_thrown& e) {
          flight& thrown =
              flights_.try_emplace(actor->id, flight{before.step + 1, e.site}).first->second;
          thrown.depth = actor->frames.size();
          ++thrown.times;
        },
        [&](const trace::cancellation_kept& /*e*/) { flights_.erase(actor->id); },
        [&](const trace::child_ended& e) { end_frame(before, *actor, e.result, found); },
        [&](const trace::task_ended& e) {
          end_frame(before, *actor, e.result, found);
          flights_.erase(actor->id);
        });
  }

  void conclude(const state& end, finding_list& found) const override {
    // Clean-up may meet the request once or twice on its way out. More is a loop that tries again.
    constexpr std::size_t least_retries = 16;
    for (const auto& [id, thrown] : flights_) {
      if (thrown.times < least_retries) continue;
      found.add({finding_kind::swallowed_cancellation, thrown.step, id, thrown.site,
                 fmt::format("{} catches `cancelled`{} and tries again, {} so far, so it never "
                             "stops.",
                             who(end, id), at(thrown.site), count_of(thrown.times, "time"))});
    }
    std::set<const task_life*> blamed;
    for (const drain& each : run_.history().drains) judge(each, blamed, found);
  }

 private:
  // A `cancelled` on its way up through a task's frames.
  struct flight {
    step_number step = 0;
    site_id site{};
    std::size_t depth = 0;  // of the frame that it is in
    std::size_t times = 0;
  };

  void end_frame(const state& now, const task& actor, outcome result, finding_list& found) {
    flight* thrown = lookup(flights_, actor.id);
    if (thrown == nullptr || actor.frames.size() > thrown->depth) return;
    if (result == outcome::cancelled) {
      if (thrown->depth > 0) --thrown->depth;
      return;
    }
    if (result == outcome::succeeded) {
      const std::string catcher =
          actor.frames.empty()
              ? who(now, actor.id)
              : fmt::format("{}, in {},", name_of(run_, actor.frames.back()), who(now, actor.id));
      found.add({finding_kind::swallowed_cancellation, thrown->step, actor.id, thrown->site,
                 fmt::format("{} catches the `cancelled` that is thrown at {}, and returns as if "
                             "its work were done.",
                             catcher, place_of(run_, thrown->site))});
    }
    flights_.erase(actor.id);
  }

  // Each scheduler's watchdog reports the same standstill.
  void note_stall(run_time from, run_time to) {
    if (!stalls_.empty()) from = std::max(from, stalls_.back().second);
    if (from < to) stalls_.emplace_back(from, to);
  }

  // The time between two steps, less that in which the whole process stood still.
  [[nodiscard]] run_time time_between(step_number first, step_number last) const {
    const run_time from = run_.time_at(first);
    const run_time to = last == never ? time_at_end(run_) : run_.time_at(last);
    run_time length = to - from;
    auto stall = std::partition_point(stalls_.begin(), stalls_.end(),
                                      [from](const auto& each) { return each.second <= from; });
    for (; stall != stalls_.end() && stall->first < to; ++stall)
      length -= std::min(to, stall->second) - std::max(from, stall->first);
    return length;
  }

  // To stand in the ready queue of a busy machine is not to hold anything up.
  [[nodiscard]] run_time time_ready(const task_life& life, step_number from) const {
    run_time total{};
    for (auto span = life.spans.begin(); std::next(span) != life.spans.end(); ++span) {
      if (span->state == task_state::ready && span->begin >= from)
        total += time_between(span->begin, std::next(span)->begin);
    }
    return total;
  }

  void judge(const drain& stop, std::set<const task_life*>& blamed, finding_list& found) const {
    const history& past = run_.history();
    if (!past.gaps.empty() && past.gaps.back() > stop.asked.step) return;
    // Measured for each by itself, since a stop also reaches tasks that are spawned much later.
    run_time length{};
    for (const task_id id : stop.tasks) {
      const task_life& life = past.tasks.at(id);
      length = std::max(length, time_between(life.told_to_stop, life.ended));
    }
    site_id site = stop.site;
    for (const drained_operation& op : stop.operations) {
      if (time_between(stop.asked.step, op.ended) <= length) continue;
      length = time_between(stop.asked.step, op.ended);
      site = op.site;
    }
    if (length < limit_) return;

    const waterfall laid_out = waterfall_of(run_, stop);
    const task_life* holder = laid_out.holder;
    if (holder != nullptr) {
      if (length - time_ready(*holder, stop.asked.step) < limit_) return;
      if (!blamed.insert(holder).second) return;  // by a drain around this one
      site = holder->started_at;
    }
    found.add({finding_kind::slow_drain, stop.asked.step,
               holder != nullptr ? holder->id : stop.asked.task, site,
               fmt::format("{}{}. {}", stop.title, at(stop.site), laid_out.verdict)});
  }

  run_time limit_;
  std::map<task_id, flight> flights_;
  std::vector<std::pair<run_time, run_time>> stalls_;  // in order, and apart
};

}  // namespace

std::unique_ptr<check> check_cancellations(const recording& run, run_time slow_drain) {
  return std::make_unique<cancellation_check>(run, slow_drain);
}

}  // namespace orrery::replay
