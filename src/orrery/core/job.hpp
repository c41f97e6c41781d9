#pragma once

#include "orrery/core/list.hpp"

namespace orrery::detail {

// A short piece of the runtime's own work that a scheduler does between two resumptions, such as
// an operation's next step. A job never runs a task.
class job : public list_link<job> {
 public:
  virtual void run_job() noexcept = 0;

 protected:
  ~job() = default;
};

}  // namespace orrery::detail
