// What is left of a trace when its program ends badly.
#include "cli/desk.hpp"
#include "live/running.hpp"
#include "live/sight.hpp"

namespace orrery::testing {

TEST_CASE_METHOD(desk, "a trace is readable up to its last event, however the program dies") {
  const std::string how = GENERATE(std::string("exception"), std::to_string(SIGSEGV),
                                   std::to_string(SIGINT), std::to_string(SIGKILL));
  INFO(how);
  running subject({live_subject(), "die", how}, {{"ORRERY_TRACE", folder / "t.orr"}});
  CHECK(subject.wait().signal == (how == "exception" ? SIGABRT : std::stoi(how)));
  CHECK_THAT(output_of({"story", "t.orr"}), has("marks \"last words\""));
  CHECK_THAT(output_of({"info", "t.orr"}), has("the program died"));
}

TEST_CASE_METHOD(desk,
                 "a child program stays out of its parent's trace, as do arguments and variables") {
  running subject({live_subject(), "parent", "hunter2"},
                  {{"ORRERY_TRACE", folder / "t.orr"}, {"PASSWORD", "swordfish"}});
  CHECK(subject.wait().succeeded());
  CHECK(subject.output() == "first\nlast\n");
  CHECK(subject.errors().empty());
  CHECK_THAT(output_of({"story", "t.orr"}), has("in the parent") && !has("brief"));
  CHECK_THAT(read_file(folder / "t.orr"), !has("hunter2") && !has("swordfish"));
}

TEST_CASE_METHOD(desk,
                 "ORRERY_TRACE_LAST makes a flight recorder, which writes only on a deadlock") {
  const running::variables flight{{"ORRERY_TRACE", folder / "t.orr"}, {"ORRERY_TRACE_LAST", "1M"}};
  CHECK(running({live_subject(), "brief"}, flight).wait().succeeded());
  CHECK(count_files() == 0);

  running subject({live_subject(), "deadlock"}, flight);
  subject.wait();
  CHECK_THAT(subject.errors(), has("what led to the deadlock is in"));
  CHECK_THAT(output_of({"state", "t.orr"}), has("waiting for an item from channel \"inbox\""));
}

}  // namespace orrery::testing
