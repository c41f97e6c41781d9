#include "replay/outline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "replay/names.hpp"

namespace orrery::replay {
namespace {

using lives = std::vector<const task_life*>;

// Works from a stack of rows that are still to be listed, as tasks may nest 100,000 deep.
class outliner {
 public:
  outliner(const history& past, outline_options options)
      : past_(&past), options_(std::move(options)) {
    const std::vector<task_id> chosen(options_.singled_out.begin(), options_.singled_out.end());
    for (const task_id id : chosen) {
      const task_life* life = past.find(id);
      while (life != nullptr && options_.singled_out.insert(life->parent).second) {
        life = past.find(life->parent);
      }
    }
  }

  std::vector<outline_row> list(const lives& tops) {
    push(rows_for(tops, options_.scope_rows), 0);
    while (!pending_.empty()) {
      outline_row row = std::move(pending_.back());
      pending_.pop_back();
      if (row.depth == 0) row.parent = rows_.size();
      std::vector<outline_row> below = rows_below(row);
      if (row.is == outline_row::kind::scope) row.tasks.clear();
      const std::size_t depth = row.depth + 1;
      rows_.push_back(std::move(row));
      push(std::move(below), depth);
    }
    return std::move(rows_);
  }

 private:
  void push(std::vector<outline_row> rows, std::size_t depth) {
    for (; !rows.empty(); rows.pop_back()) {
      outline_row& row = pending_.emplace_back(std::move(rows.back()));
      row.depth = depth;
      row.parent = depth == 0 ? 0 : rows_.size() - 1;
    }
  }

  std::vector<outline_row> rows_below(const outline_row& row) {
    if (row.is == outline_row::kind::scope) return rows_for(row.tasks, false);
    std::vector<outline_row> members;
    lives children;
    for (const task_life* life : row.tasks) {
      if (row.unfolded) {
        members.emplace_back().tasks = {life};
        continue;
      }
      for (const task_id id : life->children) {
        const task_life* child = past_->find(id);
        const bool wanted = options_.only == nullptr || options_.only->contains(id);
        if (child != nullptr && wanted && listed_.insert(id).second) children.push_back(child);
      }
    }
    if (row.unfolded) return members;
    return rows_for(children, options_.scope_rows && row.is == outline_row::kind::task);
  }

  std::vector<outline_row> rows_for(const lives& siblings, bool by_scope) const {
    std::set<object_id> scopes;
    std::map<std::string_view, std::size_t> namesakes;
    for (const task_life* life : siblings) {
      if (by_scope && past_->find(life->scope) != nullptr) scopes.insert(life->scope);
    }
    // A task that opens a scope on each turn of a loop would get a row for every one.
    if (scopes.size() > largest_uncrowded) scopes.clear();
    const auto may_crowd = [&](const task_life* life) {
      return !scopes.contains(life->scope) && !options_.singled_out.contains(life->id);
    };
    for (const task_life* life : siblings) {
      if (may_crowd(life)) ++namesakes[family_of(life->name)];
    }

    std::vector<outline_row> rows;
    std::map<std::pair<object_id, std::string_view>, std::size_t> shared_rows;
    const auto shared_row = [&](object_id scope, std::string_view family) -> outline_row& {
      const auto [place, is_new] = shared_rows.try_emplace({scope, family}, rows.size());
      return is_new ? rows.emplace_back() : rows[place->second];
    };
    for (const task_life* life : siblings) {
      if (scopes.contains(life->scope)) {
        outline_row& row = shared_row(life->scope, {});
        row.is = outline_row::kind::scope;
        row.scope = past_->find(life->scope);
        row.tasks.push_back(life);
      } else if (may_crowd(life) && namesakes[family_of(life->name)] > largest_uncrowded) {
        outline_row& row = shared_row(object_id::none, family_of(life->name));
        row.is = outline_row::kind::crowd;
        row.tasks.push_back(life);
        row.unfolded = options_.unfolded.contains(row.tasks.front()->id);
      } else {
        rows.emplace_back().tasks = {life};
      }
    }
    return rows;
  }

  const history* past_;
  outline_options options_;
  std::vector<outline_row> rows_;
  std::vector<outline_row> pending_;
  std::unordered_set<task_id> listed_;  // a damaged trace could make a task its own descendant
};

}  // namespace

std::string_view family_of(std::string_view name) {
  const std::size_t last = name.find_last_not_of("0123456789 -_#.:");
  return last == std::string_view::npos ? "task" : name.substr(0, last + 1);
}

std::string with_commas(std::uint64_t count) {
  const std::string counted = count_of(count, "task");
  return counted.substr(0, counted.find(' '));
}

std::string title_of(const task_life& life) {
  return fmt::format("{} #{}", life.name, static_cast<std::uint64_t>(life.id));
}

std::string crowd_title(std::string_view name, std::size_t count) {
  return fmt::format("{} ×{}", family_of(name), with_commas(count));
}

std::vector<outline_row> outline_of(const history& past, const lives& tops,
                                    outline_options options) {
  return outliner(past, std::move(options)).list(tops);
}

std::vector<head_count> head_counts_of(const lives& crowd) {
  struct change {
    step_number step;
    task_state from;
    task_state to;
  };
  std::vector<change> changes;
  for (const task_life* life : crowd) {
    task_state state = task_state::created;
    for (const task_span& span : life->spans) {
      changes.push_back({span.begin, std::exchange(state, span.state), span.state});
    }
  }
  std::sort(changes.begin(), changes.end(),
            [](const change& a, const change& b) { return a.step < b.step; });

  std::vector<head_count> counts(1);
  std::uint32_t uncounted = 0;
  const auto tally = [&](task_state state) -> std::uint32_t& {
    if (state == task_state::ready) return counts.back().ready;
    if (state == task_state::running) return counts.back().running;
    return state == task_state::waiting ? counts.back().waiting : uncounted;
  };
  for (const change& each : changes) {
    if (counts.back().begin != each.step) {
      counts.push_back(counts.back());
      counts.back().begin = each.step;
    }
    --tally(each.from);
    ++tally(each.to);
  }
  return counts;
}

}  // namespace orrery::replay
