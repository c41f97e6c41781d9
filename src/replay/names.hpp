// The words for things, shared by the story, the commands and the visualizer.
//
// Everything returned here is printable: one line of valid UTF-8 with no control characters.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "replay/state.hpp"

namespace orrery::replay {

class recording;

// Makes a trace's text safe to show: control characters and broken UTF-8 become visible escapes.
std::string printable(std::string_view text);

// Of a message, which may go on to explain itself for several more.
std::string first_line_of(std::string_view text);

// "2.500 s": a moment in the run, always to the millisecond.
std::string format_time(run_time time);

// "2.5 s", "40 ms", "12 µs": a length of time, in the unit that suits it.
std::string format_duration(run_time length);

// "1 task", "10,000 tasks".
std::string count_of(std::uint64_t count, std::string_view noun);

// "a timer", "an offload".
std::string with_article(std::string_view noun);

// "a, b and c".
std::string list_of(const std::vector<std::string>& parts);

// "lesson.cpp:13", or nothing for an unknown site.
std::string place_of(const recording& run, site_id site);

// " (lesson.cpp:13)", or nothing.
std::string at_place(const recording& run, site_id site);

// The name the program gave, or else that of the function: "brew".
std::string name_of(const recording& run, const task& named);
std::string name_of(const recording& run, const frame& named);

// With its number, for a task of this step or of any other: "brew #2".
std::string title_of(const recording& run, const state& now, task_id id);

// `scope "kitchen"`, or "channel at lesson.cpp:8" for one with no name.
std::string title_of(const recording& run, const object& named);
std::string title_of(const recording& run, const state& now, object_id id);

// How a socket, file or other I/O object stands: "open", "encrypted, finished sending".
std::string condition_of_io(const object& described);

// A word or two for a small box: "timer", "receive", "2-of-3 gate".
std::string short_name_of(const recording& run, const state& now, const operation& named);

// What follows "waits for": "a timer (0.5 s left)", `an item from channel "inbox"`.
std::string description_of(const recording& run, const state& now, const operation& described);

// The description of the task's wait, or nothing if it is not waiting.
std::string waiting_for(const recording& run, const state& now, const task& waiter);

}  // namespace orrery::replay
