// The visualizer on real processes: its panels with no window, and then the window itself.
#include <sys/stat.h>

#include "desktop.hpp"
#include "live/running.hpp"
#include "live/sight.hpp"
#include "support/text.hpp"
#include "traces.hpp"

namespace orrery::testing {
namespace {

using visualizer::key;

attach::source_folder subject_sources() {
  return attach::source_folder(source_folder() / "tests");
}

// Draws frames until the screen is so.
void draw_until(screen& view, const std::function<bool()>& is_so) {
  const bool came_true = eventually([&] {
    view.draw();
    return is_so();
  });
  INFO(view.whole().title() << '\n' << view.all_text());
  REQUIRE(came_true);
}

void await_words(screen& view, const std::string& words) {
  draw_until(view, [&] { return view.shows(words); });
}

std::size_t ticks_of(const running& subject) {
  return static_cast<std::size_t>(std::ranges::count(subject.output(), '\n')) - 1;
}

}  // namespace

TEST_CASE("the live view follows the newest step, holds still in the past, and goes back to live") {
  running subject({live_subject(), "clockwork"});
  subject.await();
  screen view(subject_sources());
  view.whole().attach_to(subject.id(), false);
  draw_until(view, [&] { return view.shown().step() > 20; });
  CHECK(view.shows("only watching"));
  CHECK(view.shows("subject.cpp"));
  CHECK(view.shows("co_await"));
  for (const char32_t tab : std::u32string(U"123456")) {
    view.type({&tab, 1});
    const replay::step_number before = view.shown().step();
    draw_until(view, [&] { return view.shown().step() > before; });
  }
  CHECK(view.faults().empty());

  view.press(key::left);
  const replay::step_number past = view.shown().step();
  const replay::step_number last = view.shown().run().last_step();
  view.type(U"r");
  CHECK(view.shows("attach with --control"));
  const std::size_t ticks = ticks_of(subject);
  draw_until(view, [&] { return ticks_of(subject) > ticks + 15; });
  CHECK(view.shown().step() == past);

  view.click("back to live");
  draw_until(view, [&] { return view.shown().step() > last; });
  subject.send_signal(SIGKILL);
  await_words(view, "the program died");
  CHECK(view.shows("ended"));
  CHECK(view.whole().has_news() == false);
}

TEST_CASE("the start screen lists a running process, and attaches to it") {
  running subject({live_subject(), "crowd", "1"});
  subject.await();
  screen view(attach::source_folder{});
  CHECK(view.faults().empty());
  // Other tests' processes may push it out of view, so scroll until it shows.
  visualizer::pointer_input wheel;
  wheel.at = view.place_of("RUNNING PROCESSES");
  wheel.at.y += 60;
  wheel.wheel.y = -0.5F;
  const auto is_in_view = [&] {
    return view.all_text().find('\n' + subject.pid() + '\n') != std::string::npos;
  };
  for (int notch = 0; notch < 500 && !is_in_view(); ++notch) view.draw(wheel);
  view.click(subject.pid());
  CHECK_THAT(view.whole().title(), has("live_subject (process " + subject.pid() + ")"));
}

TEST_CASE("the task table sorts and filters, and calls unknown what came before the viewer") {
  running subject({live_subject(), "crowd", "500"});
  subject.await();
  screen view(subject_sources());
  view.whole().attach_to(subject.id(), false);
  view.type(U"m");
  CHECK(view.shows("502 tasks"));
  CHECK(view.shows("unknown"));
  CHECK(view.all_text().find("\n0 s\n") == std::string::npos);
  await_words(view, "over ");
  CHECK(view.faults().empty());

  view.click("name");
  CHECK(view.place_of("crowd #1").y < view.place_of("reader #502").y);
  view.click("name ↑");
  CHECK_FALSE(view.shows("reader #"));

  view.type(U"/INBOX");
  view.press(key::enter);
  CHECK(view.shows("1 task found"));
  CHECK(view.shows("an item from channel \"inbox\", at " + place_in_subject("inbox.receive()")));
  view.click("reader #502");
  CHECK_THAT(view.whole().title(), has("reader #502"));
}

TEST_CASE("the task table counts a task's turns and times in a recorded run") {
  const replay::recording run = replay::recording::open(trace_of("drain"));
  replay::cursor at(run);
  std::map<replay::task_id, std::uint64_t> turns;
  std::map<replay::task_id, replay::run_time> changed;
  for (replay::step_number step = 1; step < run.last_step(); ++step) {
    at.seek(step);
    const auto rows =
        replay::task_table(run, at.state(), {.words = "", .order = replay::task_column::resumes});
    CHECK(std::ranges::is_sorted(rows, std::greater{}, &replay::task_figures::resumes));
    for (const replay::task_figures& row : rows) {
      const replay::task& task = *row.now;
      if (task.since == step) changed[task.id] = at.state().time;
      if (task.since == step && task.state == replay::task_state::running) ++turns[task.id];
      REQUIRE(row.resumes == turns[task.id]);
      REQUIRE(row.in_state == at.state().time - changed[task.id]);
    }
  }
  CHECK(turns.size() > 3);
}

TEST_CASE("the window says which task has its scheduler stuck") {
  running subject({live_subject(), "blocker"});
  subject.await();
  screen view(subject_sources());
  view.whole().attach_to(subject.id(), false);
  await_words(view, "Stuck: blocker last resumed at subject.cpp:");
  CHECK_FALSE(view.shows("Every task has ended"));
  CHECK(view.faults().empty());
}

TEST_CASE("a click on a line's number stops the process there, and the step shown is that line's") {
  running subject({live_subject(), "clockwork"});
  subject.await();
  screen view(subject_sources());
  view.whole().attach_to(subject.id(), true);
  const std::string place = place_in_subject("orrery::watch(\"tick\"");
  draw_until(view, [&] { return view.shown().step() > 5; });
  view.click("pause");
  await_words(view, "paused");
  view.click(place.substr(place.find(':') + 1));
  view.click("resume");
  await_words(view, "stopped at the line");
  CHECK_THAT(view.shown().here().sentence(), has("ticker reports tick") && has(place));
  CHECK(view.faults().empty());
  view.type(U"?");
  CHECK(view.shows("Pause or resume it"));
}

TEST_CASE("--source reads only regular files that really lie inside its folder") {
  const temporary_folder scratch;
  const auto sources_found = [&] {
    replay::recording run = replay::recording::open(scratch / "t.orr");
    attach::source_folder(scratch / "inside").add_to(run);
    return run.sources();
  };
  running({live_subject(), "brief"}, {{"ORRERY_TRACE", scratch / "t.orr"}}).wait();
  write_file(scratch / "outside/subject.cpp", "secret");
  write_file(scratch / "inside/other.cpp", "");
  CHECK(sources_found().empty());  // although the trace's own path leads to the real file

  std::filesystem::create_symlink(scratch / "outside/subject.cpp", scratch / "inside/subject.cpp");
  std::filesystem::create_directory(scratch / "inside/live");
  REQUIRE(::mkfifo((scratch / "inside/live/subject.cpp").c_str(), 0600) == 0);
  CHECK(sources_found().empty());

  write_file(scratch / "inside/tests/live/subject.cpp", "the text");
  REQUIRE(sources_found().size() == 1);
  CHECK(sources_found().begin()->second == "the text");
  CHECK_THROWS_WITH(attach::source_folder(scratch / "t.orr"), has("--source takes a folder"));
}

TEST_CASE("the window attaches to a process, pauses, steps, breaks, resumes and saves") {
  running subject({live_subject(), "clockwork"});
  subject.await();
  desktop x;
  x.start(
      {build_folder() / "bin/orrery", "attach", subject.pid(), "--control", "--size", "1280x720"});
  x.await_title("Tasks · live");
  const auto last_step_in = [](const std::string& title) {
    return std::stoul(title.substr(title.find(" of ") + 4));
  };

  x.press("r");
  x.await_title("paused");
  const std::size_t ticks = ticks_of(subject);
  // At most a few steps lie between two turns of the ticker: its timer fires, and it is resumed.
  for (int steps = 0; ticks_of(subject) == ticks; ++steps) {
    REQUIRE(steps < 3);
    const auto before = last_step_in(x.await_title("paused"));
    x.press("s");
    REQUIRE(eventually([&] { return last_step_in(x.await_title("paused")) > before; }));
  }
  CHECK(ticks_of(subject) == ticks + 1);

  x.press("Up");
  x.await_title("ticker #");
  x.xdotool({"type", "br"});
  x.await_title("paused · stopped at the task's turn");
  CHECK(ticks_of(subject) == ticks + 2);

  x.xdotool({"key", "End", "ctrl+s"});
  const std::string title = x.await_title("saved as live_subject-" + subject.pid() + "-1.orr");
  const sight saved(read_file(x.home / ("live_subject-" + subject.pid() + "-1.orr")));
  CHECK(saved.run.last_step() == last_step_in(title));
  CHECK(saved.run.history().watches.at("tick").back().text == std::to_string(ticks + 1));
  CHECK_THAT(saved.wait_of("sleeper"), has("a timer"));

  x.xdotool({"type", "br"});
  x.await_title("· live");
  CHECK(eventually([&] { return ticks_of(subject) > ticks + 5; }));
  x.press("r");
  x.await_title("paused");
  x.quit();
  CHECK(subject.goes_on());
}

TEST_CASE("run --live starts a program paused, and the arrow key steps the real process") {
  desktop x;
  write_file(x.home / "my.cpp", R"(#include <cstdio>
#include <orrery/orrery.hpp>
orrery::task<> greet() {
  std::fputs("first\n", stdout);
  std::fflush(stdout);
  co_await orrery::yield();
  std::fputs("second\n", stdout);
}
int main() { orrery::run(greet()); }
)");
  x.start({build_folder() / "bin/orrery", "run", "my.cpp", "--live", "-o", "my.orr"});
  x.await_title("paused");
  CHECK(x.output().empty());
  x.press("Right");
  CHECK(eventually([&] { return !x.output().empty(); }));
  x.await_title("paused");
  CHECK(x.output() == "first\n");
  x.quit();
  CHECK(x.output() == "first\nsecond\n");
  CHECK(replay::recording::open(x.home / "my.orr").complete());
}

}  // namespace orrery::testing
