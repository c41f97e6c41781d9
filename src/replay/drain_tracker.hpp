// Follows each stop request from whoever made it to the last task and operation that it reaches.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "replay/event.hpp"
#include "replay/history.hpp"

namespace orrery::replay {

class recording;

class drain_tracker {
 public:
  drain_tracker(const recording& run, history& written) : run_(&run), history_(&written) {}

  // Called with the state before each step.
  void before(const state& now, const event& next);

 private:
  using drain_index = std::optional<std::size_t>;

  struct reached_operation {
    std::size_t drain = 0;
    std::optional<std::size_t> row;  // its place in drain::operations, if it is listed there
  };

  void stop_object(const state& now, const trace::object_stopping& stopped);
  void cancel_operation(const state& now, const trace::operation_cancelling& cancelled);
  void tell_task(const state& now, const trace::task_told_to_stop& told);
  void end_task(const state& now);
  void end_operation(const state& now, const trace::operation_ended& ended);
  void end_object(const state& now, object_id id);

  std::size_t begin(const state& now, stop_reason reason, site_id site, std::string title);
  drained_operation* row_of(operation_id id);
  void wait_for_one_more(std::size_t drain);
  void one_has_ended(std::size_t drain, step_number step);
  [[nodiscard]] drain_index drain_of(task_id id) const;
  [[nodiscard]] drain_index drain_of(operation_id id) const;
  [[nodiscard]] drain_index drain_of(object_id id) const;
  [[nodiscard]] bool is_reached_directly(const task_life& life) const;

  const recording* run_;
  history* history_;
  std::vector<std::size_t> unfinished_;  // for each drain, how many it still waits for
  std::unordered_map<operation_id, reached_operation> operations_;
  std::unordered_map<operation_id, std::size_t> begun_by_;  // a race stops all its losers as one
  std::unordered_map<object_id, std::size_t> objects_;
};

}  // namespace orrery::replay
