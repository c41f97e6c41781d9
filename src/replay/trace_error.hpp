#pragma once

#include <stdexcept>

namespace orrery::replay {

// A trace can't be opened or added to. The message names the file and the cause, for a user to
// read.
class trace_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace orrery::replay
