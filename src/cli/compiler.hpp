// Compiles one source file against the library, as the library itself was compiled.
#pragma once

#include <filesystem>

namespace orrery::cli {

struct compilation {
  std::filesystem::path source;
  std::filesystem::path program;  // to be made
  std::filesystem::path cache;    // a folder to keep the precompiled header in
  bool verbose = false;           // show the command, and all that the compiler says
};

// Shows the warnings and errors on standard error, and throws if no program was made.
void compile(const compilation& job);

}  // namespace orrery::cli
