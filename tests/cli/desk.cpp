#include "cli/desk.hpp"

#include <sstream>

namespace orrery::testing {

namespace fs = std::filesystem;

std::string breakfast_source() {
  return read_file(source_folder() / "tests/support/breakfast.cpp");
}

std::string subject_program() {
  return build_folder() / "tests/cli_subject";
}

host::command desk::command(words arguments) const {
  static const temporary_folder cache;  // shared, so that the header is precompiled once
  arguments.insert(arguments.begin(), program_);
  auto variables = environment;
  variables.insert({{"HOME", folder.path()}, {"XDG_CACHE_HOME", cache.path()}});
  for (const auto* name : {"DISPLAY", "WAYLAND_DISPLAY", "ORRERY_CLOCK", "ORRERY_SEED"}) {
    variables.emplace(name, std::nullopt);
  }
  return {arguments, variables, folder.path(), true};
}

program_result desk::orrery(const words& arguments) const {
  return run_program(command(arguments));
}

std::string desk::output_of(const words& arguments) const {
  const auto result = orrery(arguments);
  INFO(result.errors);
  REQUIRE(result.exit.succeeded());
  return result.output;
}

nlohmann::json desk::json_of(words arguments) const {
  arguments.emplace_back("--json");
  return nlohmann::json::parse(output_of(arguments));
}

std::string desk::refusal_of(const words& arguments) const {
  const auto result = orrery(arguments);
  INFO(result.errors);
  REQUIRE(result.exit.shell_status() == 2);
  CHECK(result.output.empty());
  CHECK_THAT(result.errors, has("orrery: "));
  return result.errors;
}

void desk::record(const std::string& what) const {
  output_of({"record", "-o", "t.orr", "--clock", "simulated", "--", subject_program(), what});
}

std::string desk::step_of(const std::string& part) const {
  const auto story = output_of({"story", "t.orr", "--all"});
  REQUIRE_THAT(story, has(part));
  std::string step;
  std::istringstream(story.substr(story.rfind('\n', story.find(part)) + 1)) >> step;
  return step;
}

fs::path desk::use_bare_installation() {
  auto prefix = folder / "installed";
  fs::create_directories(prefix / "bin");
  fs::create_directories(prefix / ORRERY_LIBDIR);
  fs::copy_file(program_, prefix / "bin/orrery");
  for (const auto* part : {"include", ORRERY_LIBDIR "/liborrery.a"}) {
    fs::create_symlink(build_folder() / part, prefix / part);
  }
  program_ = prefix / "bin/orrery";
  return prefix;
}

std::size_t desk::count_files() const {
  return static_cast<std::size_t>(std::distance(fs::directory_iterator(folder.path()), {}));
}

}  // namespace orrery::testing
