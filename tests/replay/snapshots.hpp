// Compares the state that events lead to with the one that the runtime describes.
#pragma once

#include <optional>
#include <string>

#include "replay/merge.hpp"
#include "traces.hpp"

namespace orrery::testing {

template <class Id>
auto number(Id id) {
  return static_cast<std::uint64_t>(id);
}

// All that a snapshot says, as text, so that a difference can be read.
inline std::string text_of(const replay::state& now) {
  std::string text = fmt::format("time {}\nready", now.time);
  for (const replay::task* ready : now.ready_queue()) text += fmt::format(" {}", number(ready->id));
  for (const auto& [id, t] : now.tasks) {
    if (t.state == replay::task_state::created) continue;  // the runtime keeps no list of these
    text += fmt::format(
        "\ntask {} '{}' {} {} function {} scope {} branch {} from {} at {} waits {} stop {} on {}",
        number(id), t.name, to_string(t.state), to_string(t.role), number(t.function),
        number(t.scope), number(t.operation), number(t.started_at), number(t.site),
        number(t.waiting_on), t.told_to_stop, number(t.scheduler));
    for (const replay::frame& f : t.frames) {
      text += fmt::format(" [{} '{}' {} {}]", number(f.id), f.name, number(f.function),
                          number(f.awaited_at));
    }
  }
  for (const auto& [id, o] : now.operations) {
    text += fmt::format(
        "\noperation {} label {} at {} owner {} parent {} object {} task {} slot {}/{} {} "
        "cancelling {} armed {} until {}",
        number(id), number(o.label), number(o.site), number(o.owner), number(o.parent),
        number(o.object), number(o.task), number(o.set), o.slot, to_string(o.result),
        o.cancelling != stop_reason::none, to_string(o.armed), o.deadline.value_or(-1ns));
    if (o.gate)
      text +=
          fmt::format(" gate {} {} {}", o.gate->members, o.gate->required, o.gate->successes_only);
  }
  for (const auto& [id, o] : now.objects) {
    text += fmt::format("\n{} {} '{}' holder {} {} of {} sent {} closed {} stopping {}",
                        to_string(o.kind), number(id), o.name, number(o.holder), o.level,
                        o.capacity, o.items_sent, o.closed, o.stopping);
    for (const replay::slot& s : o.slots)
      text += fmt::format(" [{} {} {}]", number(s.operation), s.generation, s.reported);
    for (const auto& [buffer, owner] : o.buffers)
      text += fmt::format(" <{} {} {}>", buffer, to_string(owner.place), owner.id);
    text += to_string(o.security);
    for (const replay::stream_side& side : o.sides) {
      text += fmt::format(" ({} {}", to_string(side.state), number(side.holder));
      for (const replay::operation_id queued : side.queue)
        text += fmt::format(" {}", number(queued));
    }
  }
  return text;
}

// One model follows the events and passes over the snapshots. Another is built from each snapshot
// alone, which the runtime writes from its own structures. Returns how often they were compared.
inline int compare_with_snapshots(const std::string& bytes) {
  replay::model replayed;
  std::optional<replay::model> described;
  int compared = 0;
  replay::merge_events(replay::split_into_chunks(bytes, "test.orr"),
                       [&](const replay::event& next) {
                         if (std::holds_alternative<trace::snapshot_began>(next))
                           described.emplace();
                         replayed.apply(next);
                         if (described) described->apply(next);
                         if (!std::holds_alternative<trace::snapshot_ended>(next)) return;
                         INFO("after step " << replayed.now().step);
                         REQUIRE(text_of(replayed.now()) == text_of(described->now()));
                         described.reset();
                         ++compared;
                       });
  return compared;
}

}  // namespace orrery::testing
