// A built program for `orrery record` to run. Its first argument says what it does.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <orrery/orrery.hpp>
#include <stdexcept>
#include <string>
#include <vector>

using namespace std::chrono_literals;

namespace {

orrery::task<> nap() {
  co_await orrery::sleep_for(1s);
}

orrery::task<> nap_in_a_child() {
  co_await nap();
}

orrery::task<> fill_a_set() {
  orrery::completion_set<3> set;
  auto quick = set.start(orrery::sleep_for(1s));
  auto slow = set.start(orrery::sleep_for(1h));
  co_await set.wait_some();
  orrery::mark("one has ended");
  quick.finish();
  slow.cancel();
  co_await set.drain();
}

orrery::task<> act(std::vector<std::string> words) {
  for (const auto& word : words) orrery::print("<{}>", word);
  const auto& what = words.at(0);
  if (what == "die") std::raise(SIGKILL);
  if (what == "hang") {
    std::fflush(stdout);
    for (;;) pause();
  }
  if (what == "set") co_await fill_a_set();
  if (what == "frames") {
    auto later = nap();
    orrery::mark("made, not started");
    co_await nap_in_a_child();
    co_await std::move(later);
  }
  if (what == "rude") orrery::watch("name\x1b[2J", "value\xff\x1b[2J\n");
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  orrery::run(act(words));
  return words.at(0) == "fail" ? 7 : 0;
}
