// The program that the tests attach to. Its first argument says what it does.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <orrery/orrery.hpp>
#include <stdexcept>
#include <string>
#include <thread>

namespace {

using namespace std::chrono_literals;
using orrery::task;

void say(std::string_view line) {
  fmt::print("{}\n", line);
  std::fflush(stdout);
}

task<> sleeper() {
  co_await orrery::sleep_for(1h);
}

task<> reader(orrery::channel<int>& inbox) {
  co_await inbox.receive();
}

task<> crowd(int sleepers) {
  orrery::channel<int> inbox("inbox", 2);
  co_await orrery::with_scope("crowd", [&](orrery::scope& all) -> task<> {
    for (int made = 0; made < sleepers; ++made) all.spawn(sleeper());
    all.spawn(reader(inbox));
    co_await orrery::yield();
    say("ready");
  });
}

task<> ticker() {
  for (int tick = 0;; ++tick) {
    orrery::watch("tick", tick);
    say("tick");
    co_await orrery::sleep_for(20ms);
  }
}

task<> clockwork(orrery::scope& all) {
  all.spawn(sleeper());
  all.spawn(ticker());
  say("ready");
  co_return;
}

task<> blocker() {
  co_await orrery::yield();
  say("ready");
  std::this_thread::sleep_for(1h);
}

task<> brief() {
  orrery::print("first");
  co_await orrery::sleep_for(1ms);
  orrery::print("last");
}

task<> chatter(int lines) {
  for (int line = 0; line < lines; ++line) {
    orrery::mark(std::string(4000, 'x'));
    co_await orrery::yield();
  }
}

// Once that file exists, makes more events than wait for any viewer.
task<> flood(std::string signal_file) {
  say("ready");
  while (!std::filesystem::exists(signal_file)) co_await orrery::sleep_for(5ms);
  co_await orrery::when_all(chatter(2000), chatter(2000));
  say("done");
  co_await orrery::sleep_for(1h);
}

task<> die(std::string how) {
  co_await orrery::yield();
  orrery::mark("last words");
  if (how == "exception") throw std::runtime_error("nobody catches this");
  std::signal(std::stoi(how), SIG_DFL);  // a sanitizer has a handler of its own
  std::raise(std::stoi(how));
}

task<> deadlock() {
  orrery::channel<int> inbox("inbox", 2);
  co_await reader(inbox);
}

// Starts this program again, and waits for it.
task<> parent(const char* program) {
  orrery::mark("in the parent");
  if (::fork() == 0) {
    ::execl(program, program, "brief", nullptr);
    ::_exit(1);
  }
  int status = 0;
  ::wait(&status);
  co_return;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): some of them are meant to
int main(int count, char** arguments) {
  const std::string what = count > 1 ? arguments[1] : "";
  const std::string detail = count > 2 ? arguments[2] : "";
  if (what == "crowd") orrery::run(crowd(std::stoi(detail)));
  if (what == "clockwork") orrery::run(orrery::with_scope("clockwork", clockwork));
  if (what == "blocker") orrery::run(blocker());
  if (what == "brief") orrery::run(brief());
  if (what == "chatter") {
    orrery::run(chatter(100));
    say("done");
  }
  if (what == "flood") orrery::run(flood(detail));
  if (what == "die") orrery::run(die(detail));
  if (what == "deadlock") orrery::run(deadlock());
  if (what == "parent") orrery::run(parent(arguments[0]));
}
