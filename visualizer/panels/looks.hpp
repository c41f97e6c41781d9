// The colour and the words for each state of a task or a slot, the same in every panel.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "session.hpp"
#include "ui/widgets.hpp"

namespace orrery::visualizer {

tone tone_of(task_state state);
std::string_view words_for(task_state state);

tone tone_of(replay::slot_state state, replay::outcome result);
std::string words_for(replay::slot_state state, replay::outcome result);

// What a task did during a span: "ready", or "waits: timer".
std::string words_for(const replay::recording& run, const replay::task_span& span);

struct badge {
  std::string label;
  tone shade = tone::neutral;
  icon mark = icon::none;
  task_id task{};  // selected by a click, if set
};

// What is true of a task beside its state, the most urgent first.
std::vector<badge> badges_of(const session& shown, const replay::task& task);

// "#12"
std::string number_of(task_id task);

// "scheduler 1", "pool worker 2"
std::string thread_name(const session& shown, replay::thread_index thread);

// The name of the thread that runs this scheduler, or nothing where there is only one.
std::string scheduler_name(const session& shown, object_id scheduler);

// The task that did something, or else its thread.
std::string actor_of(const session& shown, const replay::cause& deed);

}  // namespace orrery::visualizer
