// Which steps the story stops at, and which line each one points to.
#include <type_traits>

#include "replay/handle.hpp"
#include "replay/recording.hpp"
#include "replay/story.hpp"

namespace orrery::replay {
namespace {

bool is_notable_end(const recording& run, const state& before,
                    const trace::operation_ended& ended) {
  const operation* op = before.find(ended.operation);
  if (op == nullptr) return false;
  const task* owner = before.find(op->owner);
  if (op->set != object_id::none || (owner != nullptr && owner->waiting_on == op->id)) return true;
  // A task's end has been told already, and so has the cause of a cancellation or a wrapper's end.
  const std::string_view label = run.label(op->label);
  const operation* parent = before.find(op->parent);
  if (parent != nullptr && run.label(parent->label) == trace::labels::as_result)
    return true;  // which hides how
  if (label == trace::labels::task || ended.result == outcome::cancelled || !op->children.empty()) {
    return false;
  }
  return ended.result == outcome::failed || op->parent != operation_id::none;
}

// The value of the event's first field of this type, if it has one.
template <class Field>
Field field_of(const event& step) {
  Field found{};
  const auto take_first = [&found](trace::text /*name*/, trace::text /*type*/, auto field) {
    if constexpr (std::is_same_v<decltype(field), Field>) {
      if (found == Field{}) found = field;
    }
  };
  each_field_of(step, take_first);
  return found;
}

}  // namespace

bool begins_a_drain(const recording& run, const state& before, const operation& cancelled,
                    stop_reason why) {
  if (why == stop_reason::inherited || why == stop_reason::deadlock ||
      why == stop_reason::shutdown) {
    return false;
  }
  const operation* parent = before.find(cancelled.parent);
  // A when_any only stops waiting for its losers. They run on, so nothing drains.
  if (parent != nullptr && run.label(parent->label) == trace::labels::when_any) return false;
  return parent == nullptr || parent->cancelling == stop_reason::none;
}

bool is_notable(const recording& run, const state& before, const event& step) {
  bool notable = !is_one_of<trace::task_named, trace::operation_armed>(step);
  handle(
      step,
      [&](const trace::operation_started& e) {
        notable = e.set != object_id::none && run.label(e.label) != trace::labels::gate;
      },
      [&](const trace::operation_woken& e) {
        const operation* op = before.find(e.operation);
        // Within one scheduler the step follows at once, and is told instead.
        notable = op != nullptr && (is_on_another_thread(before, *op) ||
                                    (op->is_in_kernel() && op->cancelling != stop_reason::none));
      },
      [&](const trace::lease_changed& e) {
        // A lease is worth a word only when somebody has to wait for it.
        const object* stream = before.find(e.object);
        notable = e.change == trace::lease_change::queued ||
                  (stream != nullptr && !stream->side(e.way).queue.empty());
      },
      [&](const trace::operation_cancelling& e) {
        const operation* op = before.find(e.operation);
        notable = op != nullptr && (begins_a_drain(run, before, *op, e.why) || op->is_in_kernel());
      },
      [&](const trace::operation_ended& e) { notable = is_notable_end(run, before, e); },
      [&](const trace::object_opened& e) { notable = is_scope(e.kind); },
      [&](const trace::object_ended& e) {
        const object* ended = before.find(e.object);
        notable = ended != nullptr && is_scope(ended->kind);
      });
  return notable;
}

site_id site_of(const state& before, const event& step) {
  if (const auto own = field_of<site_id>(step); own != site_id::none) return own;
  if (const operation* op = before.find(field_of<operation_id>(step))) return op->site;
  const task* subject = before.find(field_of<task_id>(step));
  if (subject == nullptr) subject = before.acting_task();
  if (subject == nullptr) return {};
  if (is_one_of<trace::child_ended>(step) && !subject->frames.empty()) {
    return subject->frames.back().awaited_at;
  }
  return subject->site;
}

}  // namespace orrery::replay
