// The answers of `orrery why`, for a script.
#include "cli/json.hpp"
#include "cli/why_answers.hpp"
#include "replay/names.hpp"
#include "replay/why.hpp"

namespace orrery::cli {
namespace {

json id_or_null(replay::task_id task) {
  return task != replay::task_id::none ? json(task) : json();
}

json word_for(std::optional<replay::certainty> sure) {
  if (!sure) return {};
  if (sure == replay::certainty::certain) return "certain";
  return sure == replay::certainty::probable ? "probable" : "possible";
}

// An age that is only a lower bound is unknown.
json nanoseconds_of(replay::wait_age age) {
  return age.is_exact ? json(age.length.count()) : json();
}

}  // namespace

void print_why_of_task_as_json(const replay::recording& run, const replay::state& now,
                               replay::task_id task) {
  const replay::task* alive = now.find(task);
  const auto chain = alive != nullptr ? chain_of(run, now, *alive) : replay::wait_chain();
  auto links = json::array();
  for (const replay::chain_link& link : chain.links) {
    links.push_back({{"depth", link.depth},
                     {"task", id_or_null(link.task)},
                     {"title", link.title},
                     {"doing", link.doing},
                     {"certainty", word_for(link.sure)},
                     {"site", text_or_null(replay::place_of(run, link.site))},
                     {"closes_cycle", link.is == replay::chain_link::kind::cycle}});
  }
  auto causes = json::array();
  for (const replay::cause_link& cause : causes_of(run, task, now.step, most_causes_told))
    causes.push_back({{"step", cause.step}, {"by", id_or_null(cause.by)}, {"text", cause.text}});
  print_json({{"step", now.step},
              {"task", task},
              {"chain", links},
              {"deadlock", word_for(chain.stuck)},
              {"verdict", text_or_null(chain.verdict)},
              {"causes", causes},
              {"caveat", text_or_null(run.caveat())}});
}

void print_why_of_all_as_json(const replay::recording& run, const replay::state& now) {
  const replay::wait_summary summary = summary_of(run, now);
  auto cycles = json::array();
  for (const replay::wait_cycle& cycle : summary.cycles) {
    auto waits = json::array();
    for (const replay::operation* wait : cycle.waits) {
      waits.push_back({{"task", id_or_null(wait->owner)},
                       {"waiting_for", replay::description_of(run, now, *wait)},
                       {"site", replay::place_of(run, wait->site)}});
    }
    cycles.push_back({{"certainty", word_for(cycle.is)}, {"waits", waits}});
  }
  auto groups = json::array();
  for (const replay::wait_group& group : summary.groups) {
    auto stack = json::array();
    for (const replay::stack_entry& entry : group.stack)
      stack.push_back({{"function", entry.function}, {"site", replay::place_of(run, entry.site)}});
    groups.push_back({{"count", group.count},
                      {"oldest", group.oldest->id},
                      {"waiting_for", replay::waiting_for(run, now, *group.oldest)},
                      {"longest_ns", nanoseconds_of(group.longest)},
                      {"stack", stack},
                      {"remark", text_or_null(group.remark)}});
  }
  print_json({{"step", now.step},
              {"waiting", summary.waiting},
              {"ready", summary.ready},
              {"running", summary.running.size()},
              {"cycles", cycles},
              {"groups", groups},
              {"caveat", text_or_null(run.caveat())}});
}

}  // namespace orrery::cli
