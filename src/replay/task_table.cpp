#include "replay/task_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "replay/names.hpp"
#include "replay/outline.hpp"
#include "replay/search.hpp"

namespace orrery::replay {
namespace {

task_figures figures_of(const recording& run, const state& now, const task& alive,
                        const task_life& life) {
  // After the last step nothing more happened, but the clock may have been seen to go on.
  const run_time present = now.step == run.last_step() ? run.info().last_time : now.time;
  task_figures row{&alive, &life};
  for (auto span = life.spans.begin(); span != life.spans.end() && span->begin <= now.step;
       ++span) {
    const auto next = span + 1;
    const bool is_over = next != life.spans.end() && next->begin <= now.step;
    if (is_over && span->state == task_state::waiting) continue;
    row.in_state = (is_over ? run.time_at(next->begin) : present) - run.time_at(span->begin);
    if (span->state == task_state::ready) row.ready += row.in_state;
    if (span->state == task_state::running) {
      row.running += row.in_state;
      ++row.resumes;
    }
  }
  return row;
}

template <class KeyOf>
void sort_by(std::vector<task_figures>& rows, bool descending, KeyOf key_of) {
  std::vector<std::pair<decltype(key_of(rows.front())), task_figures>> keyed;
  keyed.reserve(rows.size());
  for (const task_figures& row : rows) keyed.emplace_back(key_of(row), row);
  std::sort(keyed.begin(), keyed.end(), [descending](const auto& a, const auto& b) {
    if (a.first == b.first) return a.second.now->id < b.second.now->id;
    return descending ? b.first < a.first : a.first < b.first;
  });
  for (std::size_t index = 0; index < rows.size(); ++index) rows[index] = keyed[index].second;
}

std::string length_or_more(run_time seen, bool is_partial) {
  if (!is_partial) return format_duration(seen);
  return seen > run_time::zero() ? "over " + format_duration(seen) : "unknown";
}

}  // namespace

std::vector<task_figures> task_table(const recording& run, const state& now,
                                     const task_query& query) {
  std::vector<task_figures> rows;
  for (const auto& entry : now.tasks) {
    const task_life* life = run.history().find(entry.first);
    if (life == nullptr || entry.second.state == task_state::created) continue;
    const task_figures row = figures_of(run, now, entry.second, *life);
    const auto has_words = [&](task_column column) {
      return contains_in_either_case(cell_of(run, now, row, column), query.words);
    };
    if (query.words.empty() || has_words(task_column::name) || has_words(task_column::state) ||
        has_words(task_column::waiting_for)) {
      rows.push_back(row);
    }
  }
  const auto sort = [&](auto key_of) { sort_by(rows, query.descending, key_of); };
  switch (query.order) {
    case task_column::name:
      sort([](const task_figures& row) { return std::string_view(row.life->name); });
      break;
    case task_column::state: sort([](const task_figures& row) { return row.now->state; }); break;
    case task_column::waiting_for:
      sort([&](const task_figures& row) { return waiting_for(run, now, *row.now); });
      break;
    case task_column::how_long: sort([](const task_figures& row) { return row.in_state; }); break;
    case task_column::running: sort([](const task_figures& row) { return row.running; }); break;
    case task_column::ready: sort([](const task_figures& row) { return row.ready; }); break;
    case task_column::resumes: sort([](const task_figures& row) { return row.resumes; }); break;
  }
  return rows;
}

std::string cell_of(const recording& run, const state& now, const task_figures& row,
                    task_column column) {
  const bool is_partial = row.life->began_unseen;
  switch (column) {
    case task_column::name: return title_of(*row.life);
    case task_column::state: return std::string(to_string(row.now->state));
    case task_column::waiting_for: {
      const std::string wait = waiting_for(run, now, *row.now);
      const std::string place = place_of(run, row.now->site);
      return wait.empty() || place.empty() ? wait : fmt::format("{}, at {}", wait, place);
    }
    case task_column::how_long: return length_or_more(row.in_state, row.now->since == 0);
    case task_column::running: return length_or_more(row.running, is_partial);
    case task_column::ready: return length_or_more(row.ready, is_partial);
    case task_column::resumes:
      if (is_partial && row.resumes == 0) return "unknown";
      return with_commas(row.resumes) + (is_partial ? "+" : "");
  }
  return {};
}

}  // namespace orrery::replay
