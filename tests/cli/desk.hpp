// A user at a terminal: an empty folder to work in, a home of their own, and no display.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/programs.hpp"
#include "support/text.hpp"

namespace orrery::testing {

using words = std::vector<std::string>;

std::string breakfast_source();
std::string subject_program();

class desk {
 public:
  [[nodiscard]] host::command command(words arguments) const;
  program_result orrery(const words& arguments) const;

  // These require that the command succeeds, and that it fails with status 2 and one message.
  std::string output_of(const words& arguments) const;
  [[nodiscard]] nlohmann::json json_of(words arguments) const;
  [[nodiscard]] std::string refusal_of(const words& arguments) const;

  // Records subject.cpp into t.orr, on the simulated clock.
  void record(const std::string& what) const;

  // The number of the first step of t.orr whose sentence has this in it.
  [[nodiscard]] std::string step_of(const std::string& part) const;

  // From now on, uses a copy of the command in an installation with no lessons and no visualizer.
  std::filesystem::path use_bare_installation();

  [[nodiscard]] std::size_t count_files() const;

  temporary_folder folder;
  std::map<std::string, std::optional<std::string>> environment;

 private:
  std::filesystem::path program_ = build_folder() / "bin/orrery";
};

}  // namespace orrery::testing
