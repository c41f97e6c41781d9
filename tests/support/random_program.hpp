// Seeded random programs: trees of scopes, races, timeouts, shields and failures, with channels,
// locks, buffers and sets at the leaves. Each checks, as it runs, that it is properly nested.
#pragma once

#include <cstdint>
#include <memory>
#include <orrery/orrery.hpp>
#include <random>
#include <vector>

namespace orrery::testing {

class random_program {
 public:
  explicit random_program(std::uint32_t seed);

  struct report {
    int moments = 0;         // the places at which the run could have been cancelled
    int begun = 0;           // bodies that began
    int ended = 0;           // and that ended, in any way
    int begun_twice = 0;     // nodes whose body ran a second time
    int orphans = 0;         // bodies that ended while one below them had not
    long leaked_frames = 0;  // still alive after run()
    long leaked_buffers = 0;
    long items_unaccounted = 0;  // sent, and neither received nor in the channel
  };

  // Runs on the simulated clock, and asks the outermost scope to stop at that moment, if it comes.
  [[nodiscard]] report run(int cancel_at, std::optional<std::uint64_t> schedule) const;

 private:
  enum class kind : std::uint8_t {
    // Leaves.
    sleep,
    yield,
    fail,
    send,
    receive,
    set,
    buffer,
    // With children.
    sequence,
    scope,
    stopped_scope,
    free_scope,
    future,
    all,
    any,
    race,
    timeout,
    shield,
    swallow,
    clean_up,
    locked
  };

  struct node {
    kind does = kind::sleep;
    duration time{};
    std::vector<std::size_t> children;
    std::size_t parent = 0;
  };

  class execution;

  std::size_t grow(std::mt19937& random, int depth, std::size_t parent);

  std::vector<node> nodes_;
};

}  // namespace orrery::testing
