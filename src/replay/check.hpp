// One check for mistakes. Each check_*.cpp file has one, for a family of findings.
#pragma once

#include <memory>
#include <vector>

#include "replay/findings.hpp"
#include "replay/handle.hpp"
#include "replay/lookup.hpp"
#include "replay/names.hpp"

namespace orrery::replay {

class check {
 public:
  explicit check(const recording& run) : run_(run) {}
  check(const check&) = delete;
  check& operator=(const check&) = delete;
  virtual ~check() = default;

  // Each step, and each note that the runtime writes for the checks, with the state before it.
  virtual void see(const state& before, const event& next, finding_list& found) = 0;

  // What is wrong if the recording ends here.
  virtual void conclude(const state& end, finding_list& found) const = 0;

 protected:
  template <class Value>
  static Value& of_acting_thread(const state& now, std::vector<Value>& values) {
    if (values.size() <= now.acting_thread) values.resize(now.acting_thread + 1);
    return values[now.acting_thread];
  }

  static task_id actor_of(const state& now) {
    const task* actor = now.acting_task();
    return actor != nullptr ? actor->id : task_id::none;
  }

  // To begin a sentence with.
  [[nodiscard]] std::string who(const state& now, task_id id) const {
    return id != task_id::none ? title_of(run_, now, id) : "The program";
  }

  [[nodiscard]] std::string at(site_id site) const { return at_place(run_, site); }

  const recording& run_;
};

std::unique_ptr<check> check_deadlocks(const recording& run);
std::unique_ptr<check> check_turns(const recording& run);
std::unique_ptr<check> check_lifetimes(const recording& run);
std::unique_ptr<check> check_cancellations(const recording& run, run_time slow_drain);
std::unique_ptr<check> check_drops(const recording& run);
std::unique_ptr<check> check_slots(const recording& run);

}  // namespace orrery::replay
