// `orrery story`, `info` and `state`, on good traces and on bad ones.
#include <algorithm>

#include "cli/desk.hpp"

using namespace orrery::testing;

TEST_CASE_METHOD(desk, "the story has a line for each notable step, and with --all for each step") {
  record("set");
  const auto info = json_of({"info", "t.orr"});
  CHECK(info["format"] == 1);
  CHECK(info["tasks"] == 1);
  CHECK(info["complete"] == true);
  CHECK(info["gaps"] == 0);

  const auto lines = [this](const words& arguments) {
    return std::ranges::count(output_of(arguments), '\n');
  };
  CHECK(lines({"story", "t.orr", "--all"}) == info["events"]);
  CHECK(lines({"story", "t.orr"}) < info["events"]);
  CHECK_THAT(output_of({"story", "t.orr"}), has(step_of("one has ended") + "  1.000 s  "));
}

TEST_CASE_METHOD(desk, "the state shows every slot of a set") {
  record("set");
  const words state = {"state", "t.orr", "--step", step_of("one has ended")};
  const auto set = json_of(state)["sets"].at(0);
  CHECK(set["capacity"] == 3);
  REQUIRE(set["slots"].size() == 3);
  CHECK(set["slots"][0]["state"] == "not collected");
  CHECK(set["slots"][0]["operation"]["outcome"] == "succeeded");
  CHECK(set["slots"][1]["state"] == "active");
  CHECK(set["slots"][1]["operation"]["kind"] == "timer");
  CHECK(set["slots"][2]["state"] == "free");
  CHECK_THAT(output_of(state), has("2 of 3 slots in use") && has("slot 1: active, a timer"));
}

TEST_CASE_METHOD(desk, "the state shows a task's frames, and a task that was only created") {
  record("frames");
  const words state = {"state", "t.orr", "--step", step_of("clock jumps")};
  const auto tasks = json_of(state)["tasks"];
  REQUIRE(tasks.size() == 2);
  REQUIRE(tasks[0]["frames"].size() == 2);
  CHECK(tasks[0]["frames"][0]["name"] == "nap_in_a_child");
  CHECK(tasks[0]["frames"][1]["name"] == "nap");
  CHECK(tasks[1]["name"] == "nap");
  CHECK(tasks[1]["state"] == "created");
  CHECK_THAT(output_of(state), has("inside nap_in_a_child") && has(": created"));
  CHECK(json_of({"state", "t.orr", "--step", "0"})["tasks"].empty());
}

TEST_CASE_METHOD(desk, "a step that the trace does not have is refused, with those that it has") {
  record("quiet");
  const int last = json_of({"info", "t.orr"})["events"];
  CHECK(json_of({"state", "t.orr", "--step", std::to_string(last)}) == json_of({"state", "t.orr"}));
  for (const auto& step : words{std::to_string(last + 1), "4294967296", "-1", "1.5", "start"}) {
    CHECK_THAT(refusal_of({"state", "t.orr", "--step", step}),
               has(step) && has("0 to " + std::to_string(last)));
  }
}

TEST_CASE_METHOD(desk, "a missing, empty or foreign file is refused by name") {
  write_file(folder / "nothing.orr", "");
  write_file(folder / "my.cpp", breakfast_source());
  std::filesystem::create_directory(folder / "traces");
  const std::string name = GENERATE("story", "info", "state");
  CHECK_THAT(refusal_of({name, "absent.orr"}), has("absent.orr") && has("No such file"));
  CHECK_THAT(refusal_of({name, "nothing.orr"}), has("nothing.orr") && has("empty"));
  CHECK_THAT(refusal_of({name, "my.cpp"}), has("my.cpp: it is not an Orrery trace"));
  CHECK_THAT(refusal_of({name, "traces"}), has("traces"));
}

TEST_CASE_METHOD(desk, "a cut trace is read up to the cut, and says that it is cut") {
  record("set");
  const auto whole = read_file(folder / "t.orr");
  write_file(folder / "cut.orr", whole.substr(0, whole.find("one has ended")));
  const auto info = json_of({"info", "cut.orr"});
  CHECK(info["complete"] == false);
  const std::string caveat = info["caveat"];
  CHECK_THAT(caveat, has("cut"));
  CHECK_THAT(output_of({"story", "cut.orr"}), has("<set>") && has(caveat));
  CHECK_THAT(output_of({"state", "cut.orr"}), has("act #") && has(caveat));
}

TEST_CASE_METHOD(desk, "a trace's text can't drive a terminal or break JSON") {
  record("rude");
  for (const auto* name : {"story", "state"}) {
    CHECK_THAT(output_of({name, "t.orr"}), has("value") && !has("\x1b") && !has("\xff"));
  }
  const auto watch = json_of({"state", "t.orr"})["watches"].at(0);
  CHECK_THAT(watch["value"], has("value") && !has("\xff"));
}
