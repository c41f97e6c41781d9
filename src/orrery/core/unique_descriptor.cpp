#include "orrery/core/unique_descriptor.hpp"

#include <unistd.h>

namespace orrery {

unique_descriptor::~unique_descriptor() {
  if (number_ >= 0) ::close(number_);
}

}  // namespace orrery
