// How long a student waits, from saving a file under `orrery learn watch` to seeing its replay.
#pragma once

#include <string_view>

namespace bench {

// Prints the rows whose names contain `only`, if there are any.
void time_saves(std::string_view only, unsigned rounds);

}  // namespace bench
