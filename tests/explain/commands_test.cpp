// why, check, explore, diff and export, as a user at a terminal has them.
#include <algorithm>
#include <thread>

#include "cli/desk.hpp"
#include "live/running.hpp"
#include "replay/findings.hpp"

namespace orrery::testing {
namespace {

std::string explain_subject() {
  return build_folder() / "tests/explain_subject";
}

std::string lesson_on_races() {
  return build_folder() / "tests/lesson_09-races-and-deadlocks";
}

// "subject.cpp:12", for the line with this comment.
std::string line_of(std::string_view comment) {
  const std::string source = read_file(source_folder() / "tests/explain/subject.cpp");
  const std::string_view before = std::string_view(source).substr(0, source.find(comment));
  return "subject.cpp:" + std::to_string(std::ranges::count(before, '\n') + 1);
}

class explaining : public desk {
 protected:
  void record_subject(const std::string& what) const {
    (void)orrery({"record", "-o", "t.orr", "--clock", "simulated", "--", explain_subject(), what});
  }

  // For the commands whose status says what they found.
  [[nodiscard]] nlohmann::json json_with_status(int status, const words& arguments) const {
    const program_result ran = orrery(arguments);
    INFO(ran.errors << ran.output);
    REQUIRE(ran.exit.shell_status() == status);
    return nlohmann::json::parse(ran.output);
  }

  // The arguments that name a trace of that program, and then the running program itself.
  template <class Check>
  void with_trace_and_process(const std::string& what, Check check) const {
    record_subject(what);
    check(words{"why", "t.orr"});
    running process({explain_subject(), what});
    process.await();
    check(words{"why", "--pid", process.pid()});
  }
};

}  // namespace

TEST_CASE_METHOD(explaining, "why names the three tasks of a cycle, with their lines") {
  with_trace_and_process("cycle", [this](const words& command) {
    for (const char* task : {"", "manager", "auditor", "clerk"}) {
      words asked = command;
      if (*task != '\0') asked.emplace_back(task);
      CHECK_THAT(output_of(asked), has("manager #") && has(line_of("the manager's wait")) &&
                                       has("auditor #") && has(line_of("the auditor's wait")) &&
                                       has("clerk #") && has(line_of("the clerk's wait")) &&
                                       has("cycle") && has("perhaps"));
    }
  });
}

TEST_CASE_METHOD(explaining, "why points out the one stuck request among idle connections") {
  with_trace_and_process("crowd", [this](const words& command) {
    const std::string screen = output_of(command);
    CHECK(std::ranges::count(screen, '\n') <= 24);
    CHECK_THAT(screen, has("the odd one out"));
    const auto groups = json_of(command).at("groups");
    CHECK(groups.at(0).at("count") == 1);
    CHECK(groups.at(0).at("stack").at(0).at("site") == line_of("the stuck request"));
    CHECK(groups.at(1).at("count") >= 400);
    CHECK(groups.at(1).at("stack").at(0).at("site") == line_of("an idle connection"));
  });
}

TEST_CASE_METHOD(explaining,
                 "why takes a task's number and a step, and refuses what is not there") {
  record_subject("cycle");
  CHECK_THAT(output_of({"why", "t.orr", "#1", "--step", "end"}), has("ended at step"));
  CHECK_THAT(output_of({"why", "t.orr", "clerk", "--step", "1"}), has("does not start until"));
  CHECK_THAT(output_of({"why", "t.orr", "--step", "0"}), has("No task exists"));
  CHECK_THAT(refusal_of({"why", "t.orr", "cleric"}), has("'cleric'") && has("clerk"));
  CHECK_THAT(refusal_of({"why", "t.orr", "--step", "99999"}), has("past the end"));
  CHECK_THAT(refusal_of({"why"}), has("--pid"));
}

TEST_CASE_METHOD(explaining, "check finds a scope that is destroyed unjoined, and exits with 1") {
  record_subject("unjoined");
  const auto found = json_with_status(1, {"check", "t.orr", "--json"}).at("findings");
  REQUIRE(found.size() == 1);
  CHECK(found[0].at("kind") == "unjoined_scope");
  CHECK(found[0].at("lesson") == "05");
  CHECK(found[0].at("step") == std::stoi(step_of("without having joined")));
  CHECK_THAT(orrery({"check", "t.orr"}).output, has("scope \"jobs\"") && has("scope.join()"));

  record_subject("cycle");
  CHECK_THAT(output_of({"check", "t.orr"}), has("No findings"));
}

TEST_CASE_METHOD(explaining, "check finds a loop that catches every cancellation") {
  record_subject("retry");
  CHECK_THAT(orrery({"check", "t.orr"}).output, has("swallowed_cancellation") && has("100 times"));
}

TEST_CASE_METHOD(explaining, "time in which the process is stopped is not the program's fault") {
  running process({explain_subject(), "stopped"}, {{"ORRERY_TRACE", folder / "t.orr"}});
  process.await();
  REQUIRE(eventually([&] {
    return read_file("/proc/" + process.pid() + "/stat").find(") T") != std::string::npos;
  }));
  std::this_thread::sleep_for(std::chrono::milliseconds(2500));
  process.send_signal(SIGCONT);
  REQUIRE(process.wait().succeeded());

  const auto run = replay::recording::open(folder / "t.orr");
  const auto& drain = run.history().drains.at(0);
  REQUIRE(run.time_at(drain.ended) - run.time_at(drain.asked.step) > std::chrono::seconds(2));
  CHECK_THAT(output_of({"check", "t.orr", "--slow-drain", "2s"}), has("No findings"));
  CHECK_THAT(orrery({"check", "t.orr", "--slow-drain", "5ms"}).output, has("slow_drain"));
}

TEST_CASE_METHOD(explaining, "a turn that never ends is found, in a process and in its trace") {
  running untraced({explain_subject(), "hang"});
  running traced({explain_subject(), "hang"}, {{"ORRERY_TRACE", folder / "t.orr"}});
  untraced.await();
  traced.await();
  const auto found = json_with_status(1, {"check", "--pid", untraced.pid(), "--json"});
  CHECK(found.at("findings").at(0).at("kind") == "blocked_scheduler");
  CHECK_THAT(output_of({"why", "--pid", untraced.pid()}), has("hang"));
  CHECK(eventually([&] {
    return orrery({"check", "t.orr"}).output.find("has not let go") != std::string::npos;
  }));
}

TEST_CASE_METHOD(explaining, "explore finds both bugs of lesson 09, and its commands repeat them") {
  const auto result = json_with_status(
      1, {"explore", "--json", "-o", "found", "--", lesson_on_races(), "it's odd"});
  CHECK(result.at("exhaustive") == true);
  CHECK(result.at("runs") == 24);
  const auto& outcomes = result.at("outcomes");
  REQUIRE(outcomes.size() == 4);
  CHECK(outcomes[0].at("output") == "the balance is 20\ndinner is ready\n");
  CHECK(outcomes[0].at("fails") == false);
  CHECK(outcomes[1].at("findings").at(0).at("kind") == "deadlock");
  CHECK(outcomes[2].at("output") == "the balance is 10\ndinner is ready\n");

  for (const std::size_t bug : {1U, 2U}) {
    CHECK(outcomes[bug].at("departures") == 1);
    for (int time = 0; time < 10; ++time) {
      const auto again = run_program(
          {.arguments = {"sh", "-c", outcomes[bug].at("command")}, .folder = folder.path()});
      CHECK(again.output == outcomes[bug].at("output").get<std::string>());
      CHECK((again.errors.find("deadlock") != std::string::npos) == (bug == 1));
    }
    (void)orrery({"record", "-o", "t.orr", "--schedule", outcomes[bug].at("schedule"), "--",
                  lesson_on_races()});
    CHECK_THAT(output_of({"diff", "t.orr", outcomes[bug].at("trace")}), has("the same steps"));
  }

  CHECK(json_of({"info", "found/outcome-2.orr"}).at("sources").size() == 1);
  CHECK_THAT(output_of({"why", "found/outcome-2.orr"}), has("chef #5") && has("baker #7"));
  const auto parted = orrery({"diff", "found/outcome-1.orr", "found/outcome-3.orr"});
  CHECK(parted.exit.status == 1);
  CHECK_THAT(parted.output,
             has("early runs") && has("late runs") && has("\"the balance is 10\" in B"));
}

TEST_CASE_METHOD(explaining, "each strategy by itself finds the deadlock of lesson 09") {
  const std::string strategy = GENERATE("exhaustive", "random", "pct");
  const auto ran = orrery({"explore", "--strategy", strategy, "--runs", "20", lesson_on_races()});
  CHECK(ran.exit.status == 1);
  CHECK_THAT(ran.output,
             has("deadlock: ") && has("as few as 1 departure") && has("which is not all"));
  CHECK(ran.errors.empty());
}

TEST_CASE_METHOD(explaining, "explore ends a run that hangs, and refuses what it can't explore") {
  const auto ran = orrery({"explore", "--timeout", "2s", "--", explain_subject(), "hang"});
  CHECK(ran.exit.status == 1);
  CHECK_THAT(ran.output, has("had not ended after 2 s"));
  CHECK_THAT(refusal_of({"explore", "--", "true"}), has("made no trace"));
  CHECK_THAT(refusal_of({"explore", "--", "./missing"}), has("./missing"));
  CHECK_THAT(refusal_of({"explore"}), has("PROGRAM"));
  CHECK_THAT(refusal_of({"explore", "--timeout", "soon", "--", "true"}), has("--timeout"));
  CHECK_THAT(refusal_of({"record", "-o", "t.orr", "--schedule", "3", "--", "true"}),
             has("not a schedule"));
}

TEST_CASE_METHOD(explaining,
                 "export writes to a file or to standard output, and never over a trace") {
  record_subject("cycle");
  for (const char* format : {"--perfetto", "--jsonl"}) {
    CHECK(output_of({"export", "t.orr", format, "-o", "my export"}).empty());
    CHECK(read_file(folder / "my export") == output_of({"export", "t.orr", format}));
  }
  CHECK_THAT(read_file(folder / "my export"), has("clerk"));
  CHECK_THAT(refusal_of({"export", "t.orr", "--jsonl", "-o", "t.orr"}), has("is a trace"));
  CHECK_THAT(refusal_of({"export", "t.orr", "--jsonl", "-o", "no/where"}), has("no/where"));
  CHECK_THAT(refusal_of({"export", "t.orr"}), has("--perfetto"));
}

}  // namespace orrery::testing
