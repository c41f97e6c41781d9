// Drives the real window, on an X server of its own, with real keys and clicks.
#include <fmt/format.h>

#include <chrono>
#include <functional>
#include <thread>

#include "screen.hpp"
#include "support/catch.hpp"
#include "support/programs.hpp"
#include "traces.hpp"

namespace orrery::testing {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

// The limit only ends a test that has already failed.
bool eventually(const std::function<bool()>& holds) {
  const auto limit = std::chrono::steady_clock::now() + 40s;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(20ms);
  }
  return true;
}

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
              const fs::path& program = build_folder() / "bin/orrery-visualizer") {
    arguments.insert(arguments.begin(), {program, "--size", "1280x720"});
    visualizer_.emplace(host::command{.arguments = arguments,
                                      .environment = {{"DISPLAY", display_},
                                                      {"WAYLAND_DISPLAY", std::nullopt},
                                                      {"XDG_STATE_HOME", home / "state"},
                                                      {"XDG_CACHE_HOME", home / "cache"}},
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

  void await_title(const std::string& part) {
    std::string title;
    const bool found = eventually([&] {
      title = xdotool({"getwindowname", window_});
      return title.find(part) != std::string::npos;
    });
    INFO("wanted \"" << part << "\" in \"" << title << "\"\n" << visualizer_->errors());
    REQUIRE(found);
  }

  void await_step(replay::step_number step) { await_title(fmt::format("step {} of", step)); }

  // True if the window's thread was not once given the processor while we looked.
  bool sleeps() {
    const auto switches = [&] {
      const std::string status = read_file(fmt::format("/proc/{}/status", visualizer_->id()));
      return status.substr(status.find("voluntary_ctxt_switches"));
    };
    const std::string before = switches();
    std::this_thread::sleep_for(600ms);
    return switches() == before;
  }

  void quit() {
    press("ctrl+q");
    REQUIRE(eventually([&] { return visualizer_->poll().has_value(); }));
    INFO(visualizer_->errors());
    CHECK(visualizer_->wait().succeeded());
  }

  const temporary_folder home;

 private:
  host::process server_;
  std::string display_;
  std::optional<host::process> visualizer_;
  std::string window_;
};

}  // namespace

TEST_CASE("the window steps, plays, selects and switches tabs, and then sleeps") {
  screen twin(trace_of("drain"));  // the same layout, to learn where things are
  const replay::recording& run = twin.shown().run();
  desktop x;
  x.launch({trace_of("drain")});
  x.await_title(fmt::format("drain.orr · step 0 of {} · Timeline", run.last_step()));

  const replay::step_number first = run.next_notable(0);
  x.xdotool({"key", "Right", "Right"});
  x.await_step(run.next_notable(first));
  x.press("Left");
  x.await_step(first);
  x.press("shift+Right");
  x.await_step(first + 1);

  x.press("3");
  x.await_title("Drains");
  x.click(twin.place_of("Story"));
  x.await_title("Story");
  x.click(twin.place_of("Timeline"));
  x.await_title("Timeline");

  const auto& tasks = run.history().tasks;
  const std::string title = twin.shown().title_of(std::next(tasks.begin(), 2)->first);
  x.click(twin.place_of(title));
  x.await_title("Timeline · " + title);
  x.press("Escape");
  x.await_title("Timeline · Orrery");

  x.xdotool({"type", "/to stop"});
  x.press("Return");
  x.await_step(step_that_says(run, "to stop"));

  x.press("space");
  x.await_title("playing");
  x.xdotool({"type", "......"});
  x.await_title(fmt::format("step {0} of {0} · Timeline · Orrery", run.last_step()));

  CHECK(eventually([&] { return x.sleeps(); }));
  x.press("Home");
  x.await_step(0);
  x.quit();
}

TEST_CASE("the start screen records a lesson, reports one that fails, and remembers traces") {
  desktop x;
  // An installation of our own, whose `orrery` has one lesson that works and one that doesn't.
  const fs::path command = write_file(x.home / "bin/orrery", R"(#!/bin/sh
[ "$1 $2 $3 $4" = "run 02 --no-view -o" ] || { echo "lesson.cpp:3: error" >&2; exit 2; }
exec cp "$(dirname "$0")/lesson.orr" "$5"
)");
  fs::permissions(command, fs::perms::owner_exec, fs::perm_options::add);
  fs::copy_file(trace_of("one"), x.home / "bin/lesson.orr");
  const fs::path program = x.home / "bin/orrery-visualizer";
  fs::copy_file(build_folder() / "bin/orrery-visualizer", program);
  for (const std::string lesson : {"01-broken", "02-sound"}) {
    const fs::path folder = x.home / "share/orrery/tutorials" / lesson;
    write_file(folder / "README.md", "# " + lesson.substr(0, 2) + " A lesson\n");
    write_file(folder / "lesson.cpp", "");
  }

  x.launch({}, program);
  x.press("Return");
  x.await_title("Can't open");
  x.xdotool({"key", "Escape", "Down", "Return"});
  x.await_title("lesson-02.orr · step 0");
  x.quit();

  x.launch({}, program);
  x.xdotool({"key", "Right", "Return"});
  x.await_title("lesson-02.orr · step 0");
  x.quit();
}

}  // namespace orrery::testing
