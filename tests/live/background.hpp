// A scheduler on a thread of its own, so that a test can attach to its own process.
#pragma once

#include <latch>
#include <optional>
#include <thread>

#include "live/sight.hpp"
#include "support/runtime.hpp"

namespace orrery::testing {

class background {
 public:
  explicit background(options chosen = {})
      : loop(std::move(chosen)), alive_(loop.keep_alive()), thread_([this] { loop.run(); }) {
    settle();
  }
  background(const background&) = delete;
  background& operator=(const background&) = delete;
  ~background() { loop.shutdown(); }

  void start(task<> work) { std::move(work).start(loop); }

  // Returns once what has been started has had a few turns.
  void settle() {
    for (int round = 0; round < 4; ++round) {
      const auto done = std::make_shared<std::latch>(1);
      loop.post([done] { done->count_down(); });
      done->wait();
    }
  }

  scheduler loop;

 private:
  keep_alive alive_;
  std::jthread thread_;
};

class own_viewer : public attach::link {
 public:
  explicit own_viewer(attach::link_options options = {}) : link(::getpid(), options) {
    wait_until_caught_up();
  }
};

// Between two tests, so that the next finds no recording going on.
struct unwatched {
  unwatched() {
    REQUIRE(eventually([] { return !trace::is_on(); }));
  }
};

inline task<> sleep_long() {
  co_await sleep_for(1h);
}

}  // namespace orrery::testing
