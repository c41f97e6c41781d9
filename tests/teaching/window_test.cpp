// Drives the real window through a lecture, the editor, a quiz and a round of being the scheduler.
#include <csignal>

#include "replay/prediction.hpp"
#include "staff_room.hpp"
#include "support/text.hpp"
#include "visualizer/desktop.hpp"

namespace orrery::testing {

TEST_CASE("a clicker goes through a lecture, and a note typed on the way is saved in it") {
  desktop x;
  const auto file = write_file(x.home / "talk.orr", read_file(ready_lecture("deadlock")));
  const auto run = replay::recording::open(file);
  x.launch({file, "--present"});
  for (const auto& [step, note] : run.lecture().notes) {
    if (step != 0) x.press("Next");
    x.await_step(step);
    x.await_title(fmt::format("presenting · {}", run.lecture().chapter_at(step)));
    if (note.asks.prompt.empty()) continue;
    x.await_title("· question");
    x.press("Next");
    x.await_title("· answered");
  }
  x.xdotool({"key", "Prior", "Prior"});
  x.await_step(std::next(run.lecture().notes.rbegin())->first);

  x.xdotool({"key", "Home", "Right"});
  x.xdotool({"type", "NWatch this"});
  x.await_title("editing");
  x.press("ctrl+q");
  x.await_title("not saved");
  x.press("ctrl+s");
  x.await_title("saved in talk.orr");
  x.quit();
  const auto saved = replay::recording::open(file);
  CHECK(saved.lecture().notes.at(run.next_notable(0)).text == "Watch this");
  CHECK(saved.log() == run.log());
}

TEST_CASE("Predict stops the replay at each question, and keeps the score") {
  const auto run = replay::recording::open(ready_lecture("deadlock"));
  const auto first = replay::next_prediction(run, 0).value_or(replay::prediction{});
  const auto second = replay::next_prediction(run, first.step + 1).value_or(replay::prediction{});
  desktop x;
  x.launch({ready_lecture("deadlock")});
  x.xdotool({"type", "G...... "});
  x.await_title("predicting · question");
  x.await_step(first.step);
  x.press(std::to_string(first.asks.answer.value_or(0) + 1));
  x.await_title("right · 1 of 1 right");
  x.press("Next");
  x.await_step(second.step);
  x.press(second.asks.answer == 0U ? "2" : "1");
  x.await_title("wrong · 1 of 2 right");
  x.quit();
}

TEST_CASE("a student who is the scheduler of lesson 09 loses an update, and deadlocks it") {
  desktop x;
  std::filesystem::create_directories(shared_cache());
  std::filesystem::create_directory_symlink(shared_cache(), x.home / "cache");
  x.start({build_folder() / "bin/orrery", "run", "09", "--be-scheduler", "-o", "mine.orr"});
  // At each second choice, two timers have fired together. The later task goes first.
  int choice = 0;
  for (const char* pick : {"1", "2", "1", "2"}) {
    x.await_title(fmt::format("choice {}", ++choice));
    x.press(pick);
  }
  while (x.await_any_title({fmt::format("choice {}", ++choice), "you broke it"}) == 0) x.press("1");
  x.quit(128 + SIGABRT);
  CHECK_THAT(x.output(), has("the balance is 10") && !has("dinner"));
  const auto run = replay::recording::open(x.home / "mine.orr");
  CHECK(run.history().drains.at(0).reason == replay::stop_reason::deadlock);
  CHECK_THAT(run.lesson(), has("# 09 Races"));
}

}  // namespace orrery::testing
