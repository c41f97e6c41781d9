// One step of a recording, put into words: what both forms of `orrery state` print.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "replay/recording.hpp"

namespace orrery::cli {

struct frame_row {
  std::string name;
  std::string awaited_at;
};

struct task_row {
  std::string name;
  replay::task_state state = replay::task_state::created;
  std::string waiting_for;
  std::string site;
  std::vector<frame_row> frames;  // outermost first
  bool told_to_stop = false;
  replay::task_id parent{};
  replay::object_id scope{};
  std::string exception;
};

struct slot_row {
  replay::slot_state state = replay::slot_state::free;
  std::uint64_t generation = 0;
  const replay::operation* occupant = nullptr;
};

struct overview {
  overview(const replay::recording& recording, const replay::cursor& cursor);

  [[nodiscard]] std::vector<slot_row> slots_of(const replay::object& set) const;

  const replay::recording& run;
  const replay::cursor& at;
  const replay::state& now;
  std::map<replay::task_id, task_row> tasks;   // those that have ended too
  std::map<std::string, std::string> watches;  // the latest value of each
  replay::waiter_table waiters;
};

void print_as_tree(const overview& step);
void print_as_json(const overview& step);

}  // namespace orrery::cli
