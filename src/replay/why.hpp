// Why a task is waiting, why it woke, and what a whole program is waiting for.
//
// All the text here is printable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "replay/wait_graph.hpp"

namespace orrery::replay {

class recording;

// How long a wait has lasted. One that began before the recording has lasted at least so long.
struct wait_age {
  run_time length{};
  bool is_exact = true;
};
wait_age age_of(const recording& run, const state& now, step_number since);

// "for 2 s", "for over 2 s", or nothing where no time is known to have passed.
std::string to_string(wait_age age);

// "", "probably" or "perhaps".
const char* adverb_for(certainty sure);

// `chef #5 waits for mutex "spoon", held by baker #7 (lesson.cpp:16)`
std::string sentence_for(const recording& run, const state& now, const operation& wait);

// The chain of waits

struct chain_link {
  enum class kind : std::uint8_t {
    task,
    end,    // a timer, the outside world and so on
    cycle,  // a task that is above this link in the chain
    note,   // a task that was shown already, or a count of those left out
  };

  kind is = kind::task;
  std::size_t depth = 0;  // it could end the wait of the last link before it that is less deep
  task_id task{};
  certainty sure = certainty::certain;
  wait_end end = wait_end::none;
  bool is_stuck = false;
  std::string title;  // "chef #5", "a timer"
  std::string doing;  // `waits for mutex "spoon", held by baker #7`
  site_id site{};
  wait_age age;
};

struct wait_chain {
  std::vector<chain_link> links;  // the first is the task that was asked about
  std::optional<certainty> stuck;
  std::string verdict;
};

wait_chain chain_of(const recording& run, const state& now, const task& waiter);

// The chain of causes

struct cause_link {
  step_number step = 0;
  task_id by{};  // whose cause comes next; none for a timer, the scheduler or plain code
  std::string text;
};

// What last started, woke or cancelled the task by that step, what had woken the task that did it,
// and so on backwards.
std::vector<cause_link> causes_of(const recording& run, task_id task, step_number step,
                                  std::size_t most);

// The whole program

struct stack_entry {
  std::string function;
  site_id site{};
};

// Tasks that wait at the same line, inside the same calls of the same tasks.
struct wait_group {
  std::vector<stack_entry> stack;  // innermost first, and cut short if it is deep
  std::size_t count = 0;
  const task* oldest = nullptr;
  wait_age longest;
  wait_age shortest;
  std::string remark;  // why it stands out, if it does
};

struct wait_summary {
  std::size_t waiting = 0;
  std::size_t joining = 0;  // of those, the ones that only wait for tasks below them
  std::size_t ready = 0;
  std::vector<const task*> running;
  std::vector<wait_cycle> cycles;
  std::vector<wait_group>
      groups;  // of the tasks in no cycle: with a remark first, then the largest
};

// Points into the state.
wait_summary summary_of(const recording& run, const state& now);

}  // namespace orrery::replay
