// An X server of our own, with the real window on it, to be driven with real keys and clicks.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "screen.hpp"
#include "support/catch.hpp"
#include "support/eventually.hpp"
#include "support/programs.hpp"

namespace orrery::testing {

class desktop {
 public:
  desktop()
      : server_({.arguments = {"Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24",
                               "-nolisten", "tcp", "-noreset"},
                 .capture = true}) {
    REQUIRE(eventually([&] { return server_.output().ends_with('\n'); }));
    display_ = ":" + std::to_string(std::stoi(server_.output()));
  }

  void launch(std::vector<std::string> arguments,
              const std::filesystem::path& program = build_folder() / "bin/orrery-visualizer") {
    arguments.insert(arguments.begin(), {program, "--size", "1280x720"});
    start(arguments);
  }

  // Runs a command that opens the window.
  void start(const std::vector<std::string>& command) {
    visualizer_.emplace(host::command{.arguments = command,
                                      .environment = {{"DISPLAY", display_},
                                                      {"WAYLAND_DISPLAY", std::nullopt},
                                                      {"XDG_STATE_HOME", home / "state"},
                                                      {"XDG_CACHE_HOME", home / "cache"}},
                                      .folder = home.path(),
                                      .capture = true});
    REQUIRE(eventually([&] {
      window_ = xdotool({"search", "--onlyvisible", "--name", "Orrery"});
      return !window_.empty();
    }));
    xdotool({"windowfocus", "--sync", window_});
  }

  std::string xdotool(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "xdotool");
    const std::string output =
        run_program(
            {.arguments = arguments, .environment = {{"DISPLAY", display_}, {"LC_ALL", "C.UTF-8"}}})
            .output;
    return output.substr(0, output.find('\n'));
  }

  void press(const std::string& key) { xdotool({"key", key}); }

  void click(visualizer::point at) {
    xdotool({"mousemove", "--window", window_, fmt::format("{:.0f}", at.x),
             fmt::format("{:.0f}", at.y), "click", "1"});
  }

  // Gives the whole title.
  std::string await_title(const std::string& part) {
    std::string title;
    const bool found = eventually([&] {
      title = xdotool({"getwindowname", window_});
      return title.find(part) != std::string::npos;
    });
    INFO("wanted \"" << part << "\" in \"" << title << "\"\n" << visualizer_->errors());
    REQUIRE(found);
    return title;
  }

  // Gives the place in the list of the part that came.
  std::ptrdiff_t await_any_title(const std::vector<std::string>& parts) {
    auto found = parts.end();
    REQUIRE(eventually([&] {
      const std::string title = xdotool({"getwindowname", window_});
      found = std::ranges::find_if(
          parts, [&](const std::string& part) { return title.find(part) != std::string::npos; });
      return found != parts.end();
    }));
    return found - parts.begin();
  }

  void await_step(replay::step_number step) { await_title(fmt::format("step {} of", step)); }

  // True if the window's thread was not once given the processor while we looked.
  bool sleeps() {
    const auto switches = [&] {
      const std::string status = read_file(fmt::format("/proc/{}/status", visualizer_->id()));
      return status.substr(status.find("voluntary_ctxt_switches"));
    };
    const std::string before = switches();
    std::this_thread::sleep_for(std::chrono::milliseconds(600));
    return switches() == before;
  }

  [[nodiscard]] std::string output() const { return visualizer_->output(); }

  void quit(int status = 0) {
    press("ctrl+q");
    REQUIRE(eventually([&] { return visualizer_->poll().has_value(); }));
    INFO(visualizer_->errors());
    CHECK(visualizer_->wait().shell_status() == status);
  }

  const temporary_folder home;

 private:
  host::process server_;
  std::string display_;
  std::optional<host::process> visualizer_;
  std::string window_;
};

}  // namespace orrery::testing
