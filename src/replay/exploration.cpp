#include "replay/exploration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "replay/names.hpp"
#include "replay/outline.hpp"
#include "replay/schedule_tree.hpp"

namespace orrery::replay {
namespace {

using departure_list = std::vector<trace::departure>;
using real_clock = std::chrono::steady_clock;

// A schedule goes into an environment variable, which has room for about this many.
constexpr std::size_t most_listed_departures = 4000;

trace::schedule listed(departure_list departures) {
  return {trace::schedule::method::listed, std::move(departures)};
}

bool fail_alike(const trial& a, const trial& b) {
  return a.failure == b.failure && a.finding_places == b.finding_places;
}

// Findings are left out: one of them goes by the real clock.
bool repeats(const trial& first, const trial& second) {
  return first.failure == second.failure &&
         (first.timed_out || (first.output == second.output && first.choices == second.choices));
}

class explorer {
 public:
  explorer(explored_program& program, const search_options& options)
      : program_(program), options_(options), tree_(options.runs) {}

  exploration search() {
    const trial usual = attempt({});
    // One that never ends would only take as long again under every other schedule.
    if (usual.timed_out) return std::move(result_);
    try {
      try_others(usual);
      deadline_ = real_clock::now() + options_.time_in_all / 2;
      refine();
    } catch (const search_interrupted&) {
      sees_every_choice_ = false;
    }
    std::vector<explored_outcome> ranked;
    for (const std::size_t index : ranking()) {
      explored_outcome& outcome = ranked.emplace_back(std::move(result_.outcomes[index]));
      outcome.is_shortest = is_shortest(outcome.example);
    }
    result_.outcomes = std::move(ranked);
    result_.is_exhaustive =
        tree_.complete_below() == SIZE_MAX && sees_every_choice_ && result_.is_repeatable;
    return std::move(result_);
  }

 private:
  using outcome_key = std::tuple<std::string, std::string, std::size_t>;

  [[nodiscard]] bool may_go_on() const { return real_clock::now() < deadline_; }

  void try_others(const trial& usual) {
    tree_.add({}, usual.choices);
    result_.is_repeatable = repeats(usual, program_.run({}));
    if (!result_.is_repeatable) {
      // Or a time of day in the output would make every run an outcome of its own.
      compares_output_ = false;
      by_key_ = {{key_of(usual), 0}};
    }
    while (result_.runs < options_.runs && try_next(usual.choices.size())) {
      result_.ran_out_of_time = !may_go_on();
      if (result_.ran_out_of_time) break;
    }
  }

  [[nodiscard]] outcome_key key_of(const trial& ran) const {
    const bool has_output = compares_output_ && !ran.timed_out;
    return {ran.failure, ran.finding_places, has_output ? std::hash<std::string>{}(ran.output) : 0};
  }

  // False when no schedule is left.
  bool try_next(std::uint64_t usual_choices) {
    search_strategy strategy = options_.strategy;
    if (strategy == search_strategy::mixed) {
      constexpr search_strategy in_turn[] = {search_strategy::exhaustive, search_strategy::pct,
                                             search_strategy::random};
      strategy = in_turn[tree_.is_too_large() ? result_.runs % 3 : 0];
    }
    if (strategy == search_strategy::exhaustive) {
      if (!tree_.has_next()) return false;
      const departure_list departures = tree_.next();
      tree_.add(departures, attempt(listed(departures)).choices);
      return true;
    }
    if (usual_choices == 0) return false;
    trace::schedule order{trace::schedule::method::random, {}, options_.seed + result_.runs};
    if (strategy == search_strategy::pct) {
      // Most bugs need only a few things to happen in the wrong order.
      constexpr std::uint64_t most_demotions = 3;
      order.by = trace::schedule::method::pct;
      order.demotions = pct_runs_++ % (most_demotions + 1);
      order.choices = usual_choices;
    }
    attempt(order);
    return true;
  }

  trial attempt(const trace::schedule& order) {
    trial ran = program_.run(order);
    ++result_.runs;
    result_.has_threads = result_.has_threads || ran.has_threads;
    sees_every_choice_ = sees_every_choice_ && ran.is_whole && !ran.timed_out && !ran.has_threads;

    const auto [at, is_new] = by_key_.try_emplace(key_of(ran), result_.outcomes.size());
    if (is_new) result_.outcomes.emplace_back();
    explored_outcome& outcome = result_.outcomes[at->second];
    outcome.number = at->second + 1;
    ++outcome.runs;
    if (is_new || (ran.is_whole && ran.departures.size() < outcome.example.departures.size())) {
      outcome.example = ran;
      outcome.schedule = to_string(order);
      // A list survives more edits of the program than a seed does, but a long one is a nuisance.
      constexpr std::size_t longest_preferred = 16;
      if (ran.is_whole && ran.departures.size() <= longest_preferred)
        outcome.schedule = to_string(listed(ran.departures));
      program_.keep_last_run(outcome.number);
    }
    program_.show_progress(result_.runs, result_.outcomes.size());
    return ran;
  }

  [[nodiscard]] bool is_shortest(const trial& ran) const {
    return sees_every_choice_ && result_.is_repeatable &&
           ran.departures.size() <= tree_.complete_below();
  }

  // The usual outcome, one of each way to fail, and then the rest, the simplest first.
  [[nodiscard]] std::vector<std::size_t> ranking() const {
    const auto& outcomes = result_.outcomes;
    std::vector<std::size_t> order(outcomes.size());
    for (std::size_t index = 0; index < order.size(); ++index) order[index] = index;
    const auto simplicity = [&](std::size_t index) {
      return std::pair(outcomes[index].example.departures.size(), index);
    };
    std::sort(order.begin(), order.end(),
              [&](std::size_t a, std::size_t b) { return simplicity(a) < simplicity(b); });
    std::vector<int> rank(outcomes.size());
    std::set<std::pair<std::string, std::string>> failures;
    for (const std::size_t index : order) {
      const trial& example = outcomes[index].example;
      const bool is_first = failures.emplace(example.failure, example.finding_places).second;
      if (index != 0) rank[index] = example.fails() && is_first ? 1 : 2;
    }
    std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
      return std::pair(rank[a], simplicity(a)) < std::pair(rank[b], simplicity(b));
    });
    return order;
  }

  // Shrinks the outcomes that will be read, and makes sure that their schedules repeat them.
  void refine() {
    constexpr std::size_t most_refined = 6;
    std::vector<std::size_t> order = ranking();
    order.resize(std::min(order.size(), most_refined));
    std::vector<trial> shrunk;
    for (const std::size_t index : order) {
      const trial example = result_.outcomes[index].example;
      const auto is_alike = [&](const trial& other) { return fail_alike(example, other); };
      if (example.fails() && std::any_of(shrunk.begin(), shrunk.end(), is_alike)) continue;
      if (result_.is_repeatable && !is_shortest(example)) shrink(example);
      shrunk.push_back(example);
    }

    order = ranking();
    order.resize(std::min(order.size(), most_refined));
    for (const std::size_t index : order) {
      const explored_outcome& outcome = result_.outcomes[index];
      if (index == 0 || outcome.example.timed_out || !result_.is_repeatable) continue;
      result_.is_repeatable =
          repeats(outcome.example, program_.run(*trace::parse_schedule(outcome.schedule)));
    }
  }

  // A failure may come with other output on the way, as long as it is the same failure.
  void shrink(const trial& goal) {
    std::size_t runs_left = goal.timed_out ? 8 : 400;
    departure_list best = goal.departures;
    const auto improves = [&](const departure_list& candidate) {
      if (runs_left == 0 || !may_go_on() || candidate.size() > most_listed_departures) return false;
      --runs_left;
      trial ran = attempt(listed(candidate));
      if (goal.fails() ? !fail_alike(goal, ran) : key_of(goal) != key_of(ran)) return false;
      if (ran.departures.size() >= best.size()) return false;
      best = std::move(ran.departures);
      return true;
    };
    for (bool has_improved = true; has_improved;) {
      has_improved = remove_stretches(best, improves) || merge_neighbours(best, improves);
    }
  }

  // From the end, where leaving out a departure changes nothing before it.
  template <class Test>
  static bool remove_stretches(const departure_list& best, Test improves) {
    bool has_improved = false;
    for (std::size_t length = (best.size() + 1) / 2; length > 0; length /= 2) {
      for (std::size_t end = best.size(); end >= length;
           end = std::min(end - length, best.size())) {
        departure_list candidate = best;
        const auto stop = candidate.begin() + static_cast<std::ptrdiff_t>(end);
        candidate.erase(stop - static_cast<std::ptrdiff_t>(length), stop);
        has_improved = improves(candidate) || has_improved;
      }
    }
    return has_improved;
  }

  // Without one departure, the task that the next one picked may stand a little elsewhere.
  template <class Test>
  static bool merge_neighbours(const departure_list& best, Test improves) {
    for (std::size_t gone = 0; gone + 1 < best.size(); ++gone) {
      const trace::departure next = best[gone + 1];
      const std::uint64_t earliest = std::max(best[gone].choice, next.choice - 1);
      for (std::uint64_t choice = earliest; choice <= next.choice; ++choice) {
        for (std::uint64_t position = std::max<std::uint64_t>(next.position, 2) - 1;
             position <= next.position + 1; ++position) {
          departure_list candidate = best;
          candidate[gone + 1] = {choice, position};
          candidate.erase(candidate.begin() + static_cast<std::ptrdiff_t>(gone));
          if (improves(candidate)) return true;
        }
      }
    }
    return false;
  }

  explored_program& program_;
  search_options options_;
  real_clock::time_point deadline_ = real_clock::now() + options_.time_in_all;
  schedule_tree tree_;
  exploration result_;
  std::map<outcome_key, std::size_t> by_key_;
  std::uint64_t pct_runs_ = 0;
  bool compares_output_ = true;
  bool sees_every_choice_ = true;
};

}  // namespace

void trial::read_trace(const recording& run) {
  for (playback events(run); !events.at_end();) {
    events.advance([this](const state& /*before*/, const event& next, bool /*is_step*/) {
      const auto* chosen = std::get_if<trace::task_chosen>(&next);
      if (chosen == nullptr || chosen->among < 2) return;
      choices.push_back(static_cast<std::uint32_t>(std::min(chosen->among, trace::widest_choice)));
      if (chosen->position != 0) departures.push_back({choices.size(), chosen->position});
      is_whole = is_whole && chosen->among < trace::widest_choice;
    });
    const auto& threads = events.now().threads;
    has_threads =
        has_threads || (threads.size() > 1 && threads.back().role != trace::thread_role::watchdog);
  }
  const auto ending = run.info().ending;
  is_whole =
      is_whole && run.history().gaps.empty() && (!ending || ending == trace::ending::program_ended);

  findings = findings_of(run);
  std::set<std::string> places;
  for (const finding& each : findings)
    places.insert(std::string(advice_for(each.kind).kind) + at_place(run, each.site));
  for (const std::string& place : places) finding_places += place + '\n';
}

void trial::time_out(std::chrono::nanoseconds limit) {
  timed_out = true;
  failure = fmt::format("had not ended after {}", format_duration(limit));
  finding_places.clear();
}

std::vector<std::size_t> numbers_of(const exploration& result) {
  std::vector<std::size_t> numbers;
  numbers.reserve(result.outcomes.size());
  for (const explored_outcome& each : result.outcomes) numbers.push_back(each.number);
  return numbers;
}

exploration explore(explored_program& program, const search_options& options) {
  return explorer(program, options).search();
}

std::string summary_of(const exploration& result) {
  const auto failing = static_cast<std::size_t>(
      std::count_if(result.outcomes.begin(), result.outcomes.end(),
                    [](const explored_outcome& each) { return each.example.fails(); }));
  std::string tried = fmt::format("Tried {}, which is not all", count_of(result.runs, "schedule"));
  if (result.is_exhaustive) {
    tried = result.runs == 1 ? "No two tasks are ever ready together, so there is one schedule"
                             : fmt::format("Tried all {} schedules", with_commas(result.runs));
  }
  std::string fate = failing == 0 ? "and none fails"
                                  : fmt::format("of which {} fail{}", with_commas(failing),
                                                failing == 1 ? "s" : "");
  if (result.outcomes.size() == 1) fate = failing == 0 ? "which ends well" : "which fails";
  std::string text =
      fmt::format("{}: {}, {}.", tried, count_of(result.outcomes.size(), "outcome"), fate);

  if (result.outcomes.front().example.timed_out) {
    text +=
        "\nIt ran out of time in the usual order, so no other was tried. A program has to end "
        "by itself, and the simulated clock stands still during an offload.";
  }
  if (result.ran_out_of_time) text += "\nThe time for the whole search ran out.";
  if (!result.is_repeatable) {
    text +=
        "\nThe program is not repeatable: one schedule gave two different runs, so a schedule "
        "may not bring its outcome back. Look for threads, I/O, the real clock, addresses or "
        "random numbers.";
  } else if (result.has_threads) {
    text += "\nThe program has several threads. A schedule orders tasks, and not those.";
  }
  return text;
}

std::string extent_of(const explored_outcome& outcome) {
  const std::size_t departures = outcome.example.departures.size();
  const std::string runs = count_of(outcome.runs, "run");
  if (departures == 0) return runs + ", the usual order among them";
  return fmt::format("{}, with as few as {} from the usual order{}", runs,
                     count_of(departures, "departure"),
                     outcome.is_shortest || departures == 1 ? "" : " (fewer may do)");
}

}  // namespace orrery::replay
