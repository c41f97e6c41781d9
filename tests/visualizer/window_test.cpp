// Drives the real window, on an X server of its own, with real keys and clicks.
#include "desktop.hpp"
#include "traces.hpp"

namespace orrery::testing {

namespace fs = std::filesystem;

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
