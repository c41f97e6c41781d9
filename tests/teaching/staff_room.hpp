// A teacher's folder, with a space in its name, and the ready lectures made in it once.
#pragma once

#include "support/catch.hpp"
#include "support/programs.hpp"

namespace orrery::testing {

inline const std::filesystem::path& staff_room() {
  static const temporary_folder top;
  static const auto folder = write_file(top / "my lectures/.keep", "").parent_path();
  return folder;
}

// All the tests share one cache, so the library's header is compiled once.
inline std::filesystem::path shared_cache() {
  return staff_room() / "cache";
}

inline program_result teacher_runs(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), build_folder() / "bin/orrery");
  return run_program({.arguments = arguments,
                      .environment = {{"XDG_CACHE_HOME", shared_cache()},
                                      {"DISPLAY", std::nullopt},
                                      {"WAYLAND_DISPLAY", std::nullopt}},
                      .folder = staff_room()});
}

inline std::string teacher_gets(const std::vector<std::string>& arguments) {
  const program_result result = teacher_runs(arguments);
  INFO(result.errors);
  REQUIRE(result.exit.succeeded());
  return result.output;
}

inline std::filesystem::path ready_lecture(const std::string& name) {
  auto trace = staff_room() / (name + ".orr");
  if (!std::filesystem::exists(trace)) teacher_gets({"lecture", "make", name});
  return trace;
}

// Made from a source with tabs, CRLF, a byte order mark and names in three scripts, which is then
// deleted. It has a lesson too.
std::filesystem::path foreign_lecture();

}  // namespace orrery::testing
