// Compiles one source file against the library, as the library itself was compiled.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace orrery::cli {

struct compiler_result {
  bool succeeded = false;
  std::string messages;
};

struct compilation {
  std::filesystem::path source;
  std::filesystem::path program;  // to be made
  std::filesystem::path cache;    // a folder to keep the precompiled header in
  bool verbose = false;           // show the command, and all that the compiler says

  // For a source that is not trusted. `header` is the precompiled one, if the command reads it.
  std::function<compiler_result(const std::vector<std::string>& command,
                                const std::filesystem::path& header)>
      run_compiler{};
};

// Gives all that the compiler said, and shows nothing.
compiler_result try_to_compile(const compilation& job);

// Shows the warnings and errors on standard error, and throws if no program was made.
void compile(const compilation& job);

}  // namespace orrery::cli
