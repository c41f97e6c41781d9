// What the panels say, and that none of it overlaps, read from frames that are built but not drawn.

#include "panels/syntax.hpp"
#include "screen.hpp"
#include "support/catch.hpp"
#include "support/programs.hpp"
#include "traces.hpp"

namespace orrery::testing {

using Catch::Contains;
using visualizer::key;
using visualizer::point;

TEST_CASE("no text overlaps or is cut off, in any tab, at any size") {
  constexpr replay::step_number stops = 12;
  const std::string sample =
      GENERATE("one", "drain", "dozen", "thousand", "long-names", "races", "threads", "schedulers",
               "gates", "hidden-child", "mistakes", "channels", "kernel");
  screen view(trace_of(sample));
  for (const point size : {point{1280, 720}, point{1920, 1080}}) {
    view.resize(size);
    for (replay::step_number stop = 0; stop <= stops; ++stop) {
      view.go_to(view.shown().run().last_step() * stop / stops);
      for (const std::u32string_view tab : {U"1", U"2", U"3", U"4", U"5"}) {
        view.type(tab);
        INFO(view.whole().title() << " at " << size.x);
        CHECK_THAT(view.faults(), Catch::Equals(""));
      }
    }
  }
}

TEST_CASE("the Drains tab says who cancelled whom, and what held the drain up") {
  screen view(trace_of("drain"));
  view.type(U"3m");
  CHECK_THAT(view.all_text(), Contains("asks scope \"server\" to stop") && Contains("cancels") &&
                                  Contains("in scope \"storage\"") &&
                                  Contains("cancelled at once") &&
                                  Contains("holds the drain up for 300 ms: shielded"));
}

TEST_CASE("the stage and the Drains tab show what the kernel has") {
  screen view(trace_of("kernel"));
  view.go_to(step_that_says(view.shown().run(), "can't end while the kernel has it"));
  view.type(U"3");
  CHECK_NOTHROW(view.place_of("the kernel"));
  CHECK_THAT(view.all_text(), Contains("waited for the kernel to let go of the read") &&
                                  Contains("the kernel has it, so the drain waits"));
}

TEST_CASE("a race and a timeout cancel in their owner's name, and are listed by what they cancel") {
  screen view(trace_of("races"));
  view.type(U"3");
  CHECK_THAT(view.all_text(), Contains("\nlost a race\n") && Contains("\ntimed out\n"));
  const replay::history& past = view.shown().past();
  REQUIRE(past.drains.size() == 2);  // the when_any cancels no task
  for (const replay::drain& drain : past.drains) {
    view.go_to(drain.asked.step);
    CHECK_THAT(view.all_text(), Contains("races #2\ncancels") && Contains("no time passes"));
  }
}

TEST_CASE("a finding has a card and a mark, and leads to its step and to the graph of its waits") {
  screen view(trace_of("mistakes"));
  CHECK_THAT(view.all_text(), Contains("\nfindings\n") && Contains("\nDeadlock\n"));
  view.type(U"4m");
  CHECK_THAT(view.all_text(), Contains("Never started") && Contains("Swallowed cancellation") &&
                                  Contains("2 tasks wait for each other") && Contains("lesson 09"));
  view.click("Deadlock");
  const replay::finding& deadlock = view.shown().findings().at(1);
  CHECK(view.shown().step() == deadlock.step);
  CHECK(view.shown().selected().task == deadlock.task);

  view.type(U"m");
  view.resize({1920, 1080});
  CHECK_THAT(view.all_text(), Contains("This is a deadlock"));
  view.type(U"}");
  CHECK(view.shown().step() == view.shown().findings().at(2).step);
  view.type(U"{{");
  CHECK(view.shown().step() == view.shown().findings().at(0).step);

  screen innocent(trace_of("drain"));
  innocent.type(U"4");
  CHECK(innocent.shows("No findings"));
}

TEST_CASE("a tab of few rows leaves its room to the panels above") {
  const float under_a_dozen = screen(trace_of("dozen")).place_of("Timeline").y;
  CHECK(screen(trace_of("one")).place_of("Timeline").y > under_a_dozen + 80);
}

TEST_CASE("the names of the tabs stay in place from one tab to the next") {
  screen view(trace_of("gates"));
  const float first = view.place_of("Story").y;
  for (const std::string_view tab : {"Slots", "Drains", "Story"}) {
    view.click(tab);
    CHECK(view.place_of("Story").y == first);
  }
}

TEST_CASE("a set of five slots stands in one row at 1280x720, with its gates in view") {
  screen view(trace_of("gates"));
  view.go_to(view.shown().past().marks.front().step);
  CHECK(view.place_of("slot 4 · gen 1").y == view.place_of("slot 0 · gen 1").y);
  CHECK(view.place_of("3 of 3 must succeed: can no longer succeed").y <
        view.place_of("Slots").y - 30);
}

TEST_CASE("the stage shows scopes with their state, and tasks with their shields") {
  screen view(trace_of("drain"));
  view.type(U"2");
  view.go_to(view.shown().past().output.front().step);
  CHECK_THAT(view.all_text(), Contains("scope \"server\"") && Contains("scope \"storage\"") &&
                                  Contains("stopping · 1 spawned task") && Contains("shielded"));
}

TEST_CASE("a task that was called but not started has a card") {
  screen view(trace_of("one"));
  view.type(U"2");
  view.go_to(view.shown().past().marks.front().step);
  CHECK(view.place_of("NOT STARTED").y < view.place_of("not started").y);
  view.click("brew #2");
  CHECK(view.shows("none of its body"));
}

TEST_CASE("output and watched values appear at their step, and stay text") {
  screen view(trace_of("one"));
  const replay::step_number printed = view.shown().past().output.front().step;
  view.go_to(printed - 1);
  CHECK(view.shows("cups = 2"));
  CHECK_THROWS(view.place_of("100% ready %s %n ##tea"));
  view.go_to(printed + 1);
  view.click("100% ready %s %n ##tea");
  CHECK(view.shown().step() == printed);
}

TEST_CASE("an exception shows on the task that it is leaving") {
  screen view(trace_of("long-names"));
  view.type(U"2");
  view.go_to(view.shown().past().exceptions.front().step);
  CHECK_THAT(view.all_text(), Contains("exception\n") && Contains("Квартал"));
}

TEST_CASE("a loser of when_any is marked while it runs on") {
  screen view(trace_of("races"));
  for (const auto& [id, life] : view.shown().past().tasks) {
    if (life.detached != replay::never) view.go_to(life.detached);
  }
  CHECK(view.shows("lost, runs on"));
}

TEST_CASE("pool workers and other schedulers have lanes") {
  CHECK(screen(trace_of("schedulers")).shows("scheduler 2"));
  CHECK(screen(trace_of("threads")).shows("pool worker 1"));
}

TEST_CASE("gates say how far they have come, and slots what they hold") {
  screen view(trace_of("gates"));
  view.type(U"2");
  view.go_to(view.shown().past().marks.front().step);
  CHECK_THAT(view.all_text(), Contains("2 of 3 must succeed: met") &&
                                  Contains("3 of 3 must succeed: can no longer succeed") &&
                                  Contains("slot 0 · gen 1") && Contains("not collected") &&
                                  Contains("high water 5"));
}

TEST_CASE("a hidden child is wired to its parent, and unused slots are summed up") {
  screen view(trace_of("hidden-child"));
  view.go_to(view.shown().past().marks.front().step);
  CHECK_THAT(view.all_text(), Contains("handshake") && Contains("hidden child") &&
                                  Contains("works for slot 0") && Contains("slots 2 to 63"));
}

TEST_CASE("channels, pools and locks show what they hold and who waits") {
  screen view(trace_of("channels"));
  view.resize({1600, 1400});
  view.go_to(view.shown().past().marks.front().step);
  CHECK_THAT(view.all_text(), Contains("item 1\nitem 2\nwaiting to send\nproduce #") &&
                                  Contains("waiting to receive\nnone") &&
                                  Contains("buffer 0\nchannel \"belt\"") &&
                                  Contains("held by\nconsume #") && Contains("waiting\nconsume #"));
}

TEST_CASE("a crowd is one row until it is unfolded, and only rows in view are drawn") {
  screen view(trace_of("thousand"));
  view.click("worker ×1,000");
  CHECK(view.shows("worker #4\n"));
  CHECK(!view.shows("worker #900\n"));
  CHECK(screen::vertices() < 30'000);
  view.type(U"g");
  CHECK(!view.shows("worker #4\n"));
}

TEST_CASE("a drain of 10,000 tasks is a few rows, and the one that held it up has its own") {
  screen view(trace_of("big-drain"));
  view.type(U"3");
  CHECK_THAT(view.all_text(), Contains("download ×9,999") && Contains("all cancelled at once") &&
                                  Contains("flush_to_disk #") && Contains("holds the drain up"));
  CHECK_THAT(view.faults(), Catch::Equals(""));
  CHECK(screen::vertices() < 30'000);
}

TEST_CASE("search finds a task by name, and a step by number") {
  screen view(trace_of("drain"));
  view.type(U"/JOURNAL");
  view.press(key::enter);
  CHECK_THAT(view.whole().title(), Contains("journal #"));
  view.type(U"/");
  view.press(key::escape);
  view.type(U"/17");
  view.press(key::enter);
  CHECK(view.shown().step() == 17);
}

TEST_CASE("keys lead from a task to who cancelled it") {
  screen view(trace_of("drain"));
  view.type(U"/download");
  view.press(key::enter);
  view.type(U"c");
  CHECK(view.shown().step() == view.shown().past().drains.front().asked.step);
}

TEST_CASE("a task that waits for a scope is woken by the last task to leave it") {
  screen view(trace_of("drain"));
  view.go_to(view.shown().past().tasks.begin()->second.ended - 1);
  view.press(key::down);
  view.type(U"w");
  CHECK_THAT(view.whole().title(), Contains("backup #"));
}

TEST_CASE("? lists the keys, and the next key only closes the list") {
  screen view(trace_of("one"));
  view.type(U"?");
  CHECK(view.shows("Play or pause"));
  view.press(key::end);
  CHECK(!view.shows("Play or pause"));
  CHECK(view.shown().step() == 0);
}

TEST_CASE("frames are asked for while playing, and no longer") {
  screen view(trace_of("one"));
  view.draw();
  CHECK(view.draw() == visualizer::pace::idle);
  view.type(U" ");
  CHECK(view.draw() != visualizer::pace::idle);
  view.type(U" ");
  view.draw();
  CHECK(view.draw() == visualizer::pace::idle);
}

TEST_CASE("a bad file that is dropped gets a message, and the open trace stays") {
  const temporary_folder folder;
  screen view(trace_of("one"));
  view.whole().offer(write_file(folder / "hollow.orr", ""));
  view.draw();
  CHECK_THAT(view.all_text(), Contains("could not be opened") && Contains("hollow.orr"));
  view.press(key::escape);
  CHECK_THAT(view.whole().title(), Catch::StartsWith("one.orr"));
}

TEST_CASE("a cut trace opens, and says that it is cut") {
  const temporary_folder folder;
  screen view(write_file(folder / "cut.orr", read_file(trace_of("thousand")).substr(0, 20'000)));
  REQUIRE(view.shown().run().last_step() > 0);
  CHECK(view.shows("cut short"));
  view.press(key::end);
  CHECK(view.shows("no source text"));
  CHECK_THAT(view.faults(), Catch::Equals(""));
}

TEST_CASE("source with CRLF, tabs and a byte order mark reads like clean source") {
  using visualizer::token;
  const auto lines = visualizer::colour_source("\xEF\xBB\xBFint a; /* x\r\n\ty */ \"//\"\r\n");
  REQUIRE(lines.size() == 2);
  CHECK(lines[0].text == "int a; /* x");
  CHECK(lines[1].text == "    y */ \"//\"");
  CHECK(lines[0].tokens.front() == token::keyword);
  CHECK(lines[1].tokens.front() == token::comment);
  CHECK(lines[1].tokens.back() == token::literal);
}

}  // namespace orrery::testing
