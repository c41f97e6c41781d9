// Cuts what Clang or GCC says down to what a student can act on.
#pragma once

#include <string>
#include <string_view>

namespace orrery::cli {

// The first few errors, or warnings if it succeeded, ready for standard error. Each is
// placed at the user's own line, also where the compiler found it deep inside a template.
std::string plain_diagnostics(std::string_view compiler_output, bool succeeded);

}  // namespace orrery::cli
