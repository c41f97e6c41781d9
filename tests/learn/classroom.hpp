// A user of `orrery learn`, in a folder whose name has a space and an accent, with no display.
#pragma once

#include <string>
#include <vector>

#include "learn/text.hpp"
#include "support/catch.hpp"
#include "support/programs.hpp"
#include "support/text.hpp"

namespace orrery::testing {

// The lessons' tests use it too, so the header is precompiled once.
inline std::filesystem::path shared_cache() {
  return build_folder() / "tests/lesson-cache";
}

inline std::string homework_file(const char* name) {
  return read_file(source_folder() / "tutorials/homework" / name);
}

inline std::string edited(const std::string& text, std::string_view part, std::string_view by) {
  REQUIRE(cli::contains(text, part));
  return learn::replaced(text, part, by);
}

class classroom {
 public:
  classroom() { std::filesystem::create_directory(folder); }

  [[nodiscard]] host::command command(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), program);
    return {.arguments = arguments, .environment = environment, .folder = folder, .capture = true};
  }

  // Requires that status, and gives both streams.
  std::string orrery(const std::vector<std::string>& arguments, int status = 0) const {
    const program_result ran = run_program(command(arguments));
    INFO(ran.output << ran.errors);
    REQUIRE(ran.exit.shell_status() == status);
    return ran.output + ran.errors;
  }

  temporary_folder scratch;
  std::filesystem::path folder = scratch / "salle d'été";
  std::filesystem::path program = build_folder() / "bin/orrery";
  std::map<std::string, std::optional<std::string>> environment = {
      {"XDG_CACHE_HOME", shared_cache()},
      {"DISPLAY", std::nullopt},
      {"WAYLAND_DISPLAY", std::nullopt}};
};

}  // namespace orrery::testing
