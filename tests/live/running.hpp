// subject.cpp, or another program, running for as long as a test needs it.
#pragma once

#include <algorithm>
#include <csignal>
#include <map>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/eventually.hpp"
#include "support/programs.hpp"

namespace orrery::testing {

inline std::string live_subject() {
  return build_folder() / "tests/live_subject";
}

// "subject.cpp:12", for the line that has this in it.
inline std::string place_in_subject(std::string_view code) {
  const std::string source = read_file(source_folder() / "tests/live/subject.cpp");
  const std::string_view before = std::string_view(source).substr(0, source.find(code));
  return "subject.cpp:" + std::to_string(std::ranges::count(before, '\n') + 1);
}

class running : public host::process {
 public:
  using variables = std::map<std::string, std::optional<std::string>>;

  explicit running(std::vector<std::string> arguments, variables environment = {})
      : process({.arguments = std::move(arguments),
                 .environment = std::move(environment),
                 .capture = true}) {}
  running(const running&) = delete;
  running& operator=(const running&) = delete;
  ~running() { send_signal(SIGKILL); }  // it may be stopped

  void await(std::string_view words = "ready\n") {
    const auto has_said = [&] { return (output() + errors()).find(words) != std::string::npos; };
    eventually([&] { return has_said() || poll(); });
    INFO(output() << errors());
    REQUIRE(has_said());
  }

  [[nodiscard]] std::string pid() const { return std::to_string(id()); }

  // True once it has written more than it has now.
  [[nodiscard]] bool goes_on() const {
    const std::size_t before = output().size();
    return eventually([&] { return output().size() > before; });
  }
};

}  // namespace orrery::testing
