// What a viewer sees of a process, in forms that a test can compare.
#pragma once

#include <fmt/format.h>

#include <memory>
#include <string>

#include "attach/link.hpp"
#include "replay/names.hpp"
#include "replay/recording.hpp"
#include "support/catch.hpp"
#include "support/eventually.hpp"

namespace orrery::testing {

// A trace, at its last step.
class sight {
 public:
  explicit sight(const std::string& trace)
      : run(replay::recording::from_bytes(trace, "live")), at(run), now(at.state()) {
    at.seek(run.last_step());
  }
  explicit sight(const attach::link& viewer) : sight(viewer.take_capture().trace) {}
  sight(const sight&) = delete;
  sight& operator=(const sight&) = delete;
  ~sight() = default;

  [[nodiscard]] const replay::task* task(std::string_view name) const {
    for (const auto& [id, each] : now.tasks) {
      if (replay::name_of(run, each) == name) return &each;
    }
    return nullptr;
  }

  [[nodiscard]] const replay::object* object(std::string_view name) const {
    for (const auto& [id, each] : now.objects) {
      if (each.name == name) return &each;
    }
    return nullptr;
  }

  [[nodiscard]] std::string wait_of(std::string_view name) const {
    return task(name) != nullptr ? replay::waiting_for(run, now, *task(name)) : "no such task";
  }

  [[nodiscard]] std::string sentence_at(replay::step_number step) const {
    replay::cursor reader(run);
    reader.seek(step);
    return reader.sentence();
  }

  replay::recording run;
  replay::cursor at;
  const replay::state& now;
};

// The first sight of which this is true.
template <class Predicate>
std::unique_ptr<sight> sight_where(const attach::link& viewer, Predicate holds) {
  std::unique_ptr<sight> seen;
  REQUIRE(eventually([&] {
    seen = std::make_unique<sight>(viewer);
    return holds(*seen);
  }));
  return seen;
}

inline void await_pause(const attach::link& viewer) {
  REQUIRE(eventually([&] { return viewer.state().is_paused; }));
}

}  // namespace orrery::testing
