// The chain of waits that holds one task, laid out as a tree.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "replay/names.hpp"
#include "replay/playback.hpp"
#include "replay/why.hpp"

namespace orrery::replay {
namespace {

std::string_view title_of_end(wait_end end) {
  switch (end) {
    case wait_end::timer: return "a timer";
    case wait_end::outside: return "the outside world";
    case wait_end::pool: return "the thread pool";
    case wait_end::other_thread: return "another thread";
    case wait_end::progress: return "work that can go on";
    case wait_end::none:
    case wait_end::unknown: break;
  }
  return "nobody known";
}

// What the users of an object would have to do, and what they are known to have done.
std::string_view service_for(const object& shared, bool gives) {
  switch (shared.kind) {
    case object_kind::semaphore: return "held a permit of";
    case object_kind::event: return "set";
    case object_kind::buffer_pool: return "a buffer of";
    default: return gives ? "sent to" : "received from";
  }
}

class chain_builder {
 public:
  chain_builder(const recording& run, const state& now)
      : run_(run), now_(now), graph_(run, now), nodes_(graph_.nodes()), waiters_(now) {}

  wait_chain build(const task& waiter) {
    constexpr std::size_t most_links = 60;
    const std::size_t root = graph_.node_of(waiter);
    // A chain can be deeper than the call stack would allow.
    std::vector<branch> to_visit(1);
    to_visit.front().node = root;
    while (!to_visit.empty() && chain_.links.size() < most_links) {
      const branch next = std::move(to_visit.back());
      to_visit.pop_back();
      const std::vector<branch> below = visit(next);
      to_visit.insert(to_visit.end(), below.rbegin(), below.rend());
    }
    if (!to_visit.empty()) chain_.links.push_back(note(to_visit.back().link.depth, "and so on"));
    chain_.stuck = nodes_[root].stuck;
    chain_.verdict = verdict_on(root);
    return std::move(chain_);
  }

 private:
  struct branch {
    std::optional<std::size_t> node;  // none if the link is whole already
    chain_link link;
  };

  static chain_link note(std::size_t depth, std::string text) {
    chain_link link;
    link.is = chain_link::kind::note;
    link.depth = depth;
    link.title = std::move(text);
    return link;
  }

  std::vector<branch> visit(const branch& next) {
    chain_link& link = chain_.links.emplace_back(next.link);
    if (!next.node) return {};
    const wait_node& node = nodes_[*next.node];
    link.task = node.task != nullptr ? node.task->id : node.operation->owner;
    link.title = title_of(run_, now_, link.task);
    link.is_stuck = node.stuck.has_value();

    path_.resize(link.depth);
    if (!shown_.insert(*next.node).second) {
      const bool closes = std::find(path_.begin(), path_.end(), *next.node) != path_.end();
      link.is = closes ? chain_link::kind::cycle : chain_link::kind::note;
      link.doing = closes ? "again, which closes the cycle" : "is shown above";
      return {};
    }
    path_.push_back(*next.node);
    if (node.task == nullptr) {
      link.doing = "has an operation that waits for " + description_of(run_, now_, *node.operation);
      link.site = node.operation->site;
      link.age = age_of(run_, now_, node.operation->since);
    } else {
      describe(*node.task, link);
      if (node.task->state != task_state::waiting) return {};
    }
    return trimmed(branches_of(*next.node, link.depth + 1));
  }

  void describe(const task& member, chain_link& link) const {
    link.site = member.site;
    link.age = age_of(run_, now_, member.since);
    if (member.state == task_state::waiting) {
      const std::string inside =
          member.frames.empty() ? "" : fmt::format(" in {}", name_of(run_, member.frames.back()));
      link.doing = fmt::format("waits{} for {}{}", inside, waiting_for(run_, now_, member),
                               place_in_queue(member));
    } else if (member.state == task_state::created) {
      link.doing = "has not been started";
    } else {
      link.doing = member.state == task_state::running ? "is running" : "is ready to run";
    }
  }

  [[nodiscard]] std::string place_in_queue(const task& member) const {
    const operation* wait = now_.find(member.waiting_on);
    const object* shared = wait != nullptr ? now_.find(wait->object) : nullptr;
    if (shared == nullptr || is_scope(shared->kind) || is_stream(shared->kind)) return "";
    const auto& queue = waiters_.of(shared->id);
    const auto place = std::find(queue.begin(), queue.end(), wait);
    if (place == queue.begin() || place == queue.end()) return "";
    return ", behind " + count_of(static_cast<std::uint64_t>(place - queue.begin()), "other");
  }

  // Goes down through a wait's operations, to the next tasks and to the ends on the way.
  [[nodiscard]] std::vector<branch> branches_of(std::size_t top, std::size_t depth) const {
    std::vector<branch> found;
    std::vector<std::pair<std::size_t, std::size_t>> to_visit{{top, top}};
    std::set<std::size_t> seen;
    std::set<wait_end> ends;
    for (std::size_t place = 0; place < to_visit.size(); ++place) {
      const auto [index, from] = to_visit[place];
      const wait_node& node = nodes_[index];
      chain_link link;
      link.depth = depth;
      link.sure = nodes_[from].edges;
      if (place > 0 && (node.task != nullptr || nodes_[from].queues_for_lock)) {
        found.push_back({index, link});
        continue;
      }
      for (const std::size_t next : node.next) {
        if (seen.insert(next).second) to_visit.emplace_back(next, index);
      }
      if (node.end == wait_end::none || !ends.insert(node.end).second) continue;
      link.is = chain_link::kind::end;
      link.end = node.end;
      link.title = title_of_end(node.end);
      if (node.end == wait_end::unknown) link.doing = why_unknown(node, nodes_[from]);
      found.push_back({std::nullopt, link});
    }
    return found;
  }

  [[nodiscard]] std::string why_unknown(const wait_node& node, const wait_node& above) const {
    if (node.object != nullptr && !is_scope(node.object->kind)) {
      const bool gives = run_.label(above.operation->label) != trace::labels::send;
      return fmt::format("(in this recording, no task that is still alive has {} it)",
                         service_for(*node.object, gives));
    }
    if (node.queues_for_lock) return "(whoever took the lock has passed it on, or is not known)";
    return "(the trace does not say who ends such a wait)";
  }

  // Of a crowd, the stuck come first, and then one task for each line that they wait at.
  [[nodiscard]] std::vector<branch> trimmed(std::vector<branch> all) const {
    constexpr std::size_t most_branches = 5;
    const auto rank = [this](const branch& each) {
      if (!each.node) return std::pair(2, static_cast<std::size_t>(each.link.end));
      return std::pair(nodes_[*each.node].stuck ? 0 : 1, *each.node);
    };
    std::sort(all.begin(), all.end(),
              [&](const branch& a, const branch& b) { return rank(a) < rank(b); });
    if (all.size() <= most_branches) return all;
    std::vector<branch> kept;
    std::set<site_id> sites;
    for (branch& each : all) {
      const task* member = each.node ? nodes_[*each.node].task : nullptr;
      if (member == nullptr || (sites.size() < most_branches && sites.insert(member->site).second))
        kept.push_back(std::move(each));
    }
    if (const std::size_t rest = all.size() - kept.size(); rest > 0)
      kept.push_back(
          {std::nullopt, note(kept.front().link.depth, "and " + count_of(rest, "more task"))});
    return kept;
  }

  [[nodiscard]] std::string verdict_on(std::size_t root) const {
    const wait_node& top = nodes_[root];
    if (top.task->state != task_state::waiting) return "It is not waiting for anything.";
    if (top.stuck == certainty::certain)
      return "This is a deadlock: nothing but a cancellation can end the wait. See lesson 09.";
    if (top.stuck == certainty::probable) {
      return "This is probably a deadlock: every task that has ended such a wait before is itself "
             "held up. Only a task that has not done so yet could break it. See lesson 09.";
    }
    if (top.stuck) {
      return "This may be a deadlock: no task has been seen to end this wait, and the one that is "
             "meant to may be queueing for the lock. See lesson 09.";
    }

    std::set<wait_end> ends;
    std::vector<std::size_t> reached{root};
    std::vector<bool> seen(nodes_.size());
    for (std::size_t place = 0; place < reached.size(); ++place) {
      const wait_node& node = nodes_[reached[place]];
      if (node.end != wait_end::none) ends.insert(node.end);
      for (const std::size_t next : node.next) {
        if (!seen[next]) reached.push_back(next);
        seen[next] = true;
      }
    }
    std::vector<std::string> titles;
    titles.reserve(ends.size());
    for (const wait_end end : ends) {
      titles.emplace_back(end == wait_end::unknown ? "something that no known task will do"
                                                   : title_of_end(end));
    }
    return fmt::format("In the end it waits for {}.", list_of(titles));
  }

  const recording& run_;
  const state& now_;
  wait_graph graph_;
  const std::vector<wait_node>& nodes_;
  waiter_table waiters_;
  wait_chain chain_;
  std::vector<std::size_t> path_;  // the nodes of the links above the one in hand
  std::set<std::size_t> shown_;
};

}  // namespace

wait_chain chain_of(const recording& run, const state& now, const task& waiter) {
  return chain_builder(run, now).build(waiter);
}

wait_age age_of(const recording& run, const state& now, step_number since) {
  const run_time present = now.step == run.last_step() ? time_at_end(run) : now.time;
  return {present - std::min(present, run.time_at(since)), since != 0};
}

std::string to_string(wait_age age) {
  // A glance at a running process sees a wait for a moment, which says nothing of its age.
  if (age.length == run_time{} || (!age.is_exact && age.length < std::chrono::seconds(2)))
    return "";
  return fmt::format("for {}{}", age.is_exact ? "" : "over ", format_duration(age.length));
}

const char* adverb_for(certainty sure) {
  if (sure == certainty::certain) return "";
  return sure == certainty::probable ? "probably" : "perhaps";
}

std::string sentence_for(const recording& run, const state& now, const operation& wait) {
  return fmt::format("{} waits for {}{}", title_of(run, now, wait.owner),
                     description_of(run, now, wait), at_place(run, wait.site));
}

}  // namespace orrery::replay
