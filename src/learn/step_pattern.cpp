#include "learn/step_pattern.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "replay/handle.hpp"
#include "replay/names.hpp"

namespace orrery::learn {
namespace {

template <class Field>
concept has_words = requires { trace::words<Field>::all; };

bool fits(const std::string& wildcard, std::string_view text) {
  return fnmatch(wildcard.c_str(), std::string(text).c_str(), 0) == 0;
}

// Numbers differ from one right answer to the next, so a thing is known by its name.
template <class Field>
std::string field_text(const replay::recording& run, const replay::state& now, Field field) {
  if constexpr (std::is_same_v<Field, trace::task_id>) {
    const replay::task* task = now.find(field);
    return task != nullptr ? name_of(run, *task) : "";
  } else if constexpr (std::is_same_v<Field, trace::operation_id>) {
    const replay::operation* operation = now.find(field);
    return std::string(operation != nullptr ? run.label(operation->label) : "");
  } else if constexpr (std::is_same_v<Field, trace::object_id>) {
    const replay::object* object = now.find(field);
    return object != nullptr ? object->name : "";
  } else if constexpr (std::is_same_v<Field, trace::site_id>) {
    const replay::site* site = run.find(field);
    return site != nullptr ? site->function : "";
  } else if constexpr (std::is_same_v<Field, trace::label_id>) {
    return std::string(run.label(field));
  } else if constexpr (has_words<Field>) {
    return std::string(to_string(field));
  } else {
    return fmt::to_string(field);
  }
}

bool is_inside(const replay::recording& run, const replay::task* task, const std::string& name) {
  if (task == nullptr) return false;
  const auto is_called = [&](const auto& frame) {
    const replay::site* function = run.find(frame.function);
    return fits(name, name_of(run, frame)) ||
           (function != nullptr && fits(name, function->function));
  };
  return is_called(*task) || std::ranges::any_of(task->frames, is_called);
}

std::vector<replay::event> one_of_each_step() {
#define ORRERY_BLANK_STEP(code, title, summary, fields) trace::title{},
#define ORRERY_NO_NOTE(code, title, summary, fields)
  return {ORRERY_EVENTS(ORRERY_BLANK_STEP, ORRERY_NO_NOTE, ORRERY_NO_FIELD)};
}

}  // namespace

step_pattern::step_pattern(std::map<std::string, std::string> wanted) : wanted_(std::move(wanted)) {
  const std::string name = std::exchange(wanted_["event"], "");
  wanted_.erase("event");
  const auto steps = one_of_each_step();
  const auto blank = std::ranges::find(steps, name, replay::name_of_event);
  if (blank == steps.end()) {
    throw std::invalid_argument(
        fmt::format("\"event\" must name a step, such as operation_started, and \"{}\" is none. "
                    "docs/trace-format.md lists them",
                    name));
  }
  event_index_ = blank->index();

  std::vector<std::string_view> fields = {"in", "at_seconds"};
  replay::each_field_of(*blank, [&]<class Field>(trace::text field, trace::text /*type*/, Field) {
    fields.push_back(field);
    if constexpr (has_words<Field>) {
      const auto given = wanted_.find(std::string(field));
      const auto& words = trace::words<Field>::all;
      if (given == wanted_.end()) return;
      if (std::ranges::none_of(words, [&](auto word) { return fits(given->second, word); })) {
        throw std::invalid_argument(fmt::format("\"{}\" is never \"{}\". It is one of: {}", field,
                                                given->second, fmt::join(words, ", ")));
      }
    }
  });
  for (const auto& [field, value] : wanted_) {
    if (std::ranges::find(fields, field) != fields.end()) continue;
    throw std::invalid_argument(
        fmt::format("{} has no \"{}\". It has: {}", name, field, fmt::join(fields, ", ")));
  }
}

bool step_pattern::matches(const replay::recording& run, const replay::state& before,
                           const replay::event& step) const {
  if (step.index() != event_index_) return false;

  std::map<std::string, std::string> facts;
  const replay::task* task = before.acting_task();
  replay::each_field_of(step, [&](trace::text name, trace::text /*type*/, auto field) {
    facts[std::string(name)] = field_text(run, before, field);
    // The step of an operation is its owner's, whoever brings it about.
    if constexpr (std::is_same_v<decltype(field), trace::operation_id>) {
      const replay::operation* operation = before.find(field);
      if (name == "operation" && operation != nullptr) task = before.find(operation->owner);
    }
  });
  if (replay::is_one_of<trace::operation_started>(step)) facts["operation"] = facts["label"];
  facts["at_seconds"] =
      fmt::to_string(std::chrono::duration<double>(run.time_at(before.step + 1)).count());

  return std::ranges::all_of(wanted_, [&](const auto& entry) {
    const auto& [field, value] = entry;
    return field == "in" ? is_inside(run, task, value) : fits(value, facts[field]);
  });
}

}  // namespace orrery::learn
