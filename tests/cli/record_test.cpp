// `orrery record`: what happens to the program, to its trace, and to the file that -o names.
#include <chrono>
#include <csignal>
#include <thread>

#include "cli/desk.hpp"

using namespace orrery::testing;
namespace fs = std::filesystem;

TEST_CASE_METHOD(desk,
                 "the program gets its arguments as typed, and its exit status is passed on") {
  const auto result =
      orrery({"record", "-o", "t.orr", "--", subject_program(), "fail", "[a,b]", "-o", "--", ""});
  CHECK(result.output == "<fail>\n<[a,b]>\n<-o>\n<-->\n<>\n");
  CHECK(result.exit.status == 7);
  CHECK(json_of({"info", "t.orr"})["exit"]["status"] == 7);
  CHECK(count_files() == 1);
  CHECK(fs::status(folder / "t.orr").permissions() ==
        (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE_METHOD(desk, "the clock and the seed reach the program") {
  output_of({"record", "-o", "t.orr", "--seed", "42", "--clock", "simulated", subject_program(),
             "--", "set"});
  const auto info = json_of({"info", "t.orr"});
  CHECK(info["seed"] == 42);
  CHECK(info["clock"] == "simulated");
  CHECK(info["duration_ns"] == 1'000'000'000);
}

TEST_CASE_METHOD(desk, "the user's source is embedded and listed, unless they say not to") {
  const std::string comment = "Its first argument says what it does";
  const auto with = orrery({"record", "-o", "t.orr", "--", subject_program(), "quiet"});
  CHECK_THAT(with.errors, has("with the source of") && has("subject.cpp"));
  CHECK_THAT(read_file(folder / "t.orr"), has(comment));
  CHECK_THAT(output_of({"info", "t.orr"}), has("subject.cpp"));
  CHECK(json_of({"info", "t.orr"})["sources"].size() == 1);

  output_of({"record", "-o", "t.orr", "--no-source", "--", subject_program(), "quiet"});
  CHECK_THAT(read_file(folder / "t.orr"), !has(comment));
  CHECK(json_of({"info", "t.orr"})["sources"].empty());
}

TEST_CASE_METHOD(desk, "-o overwrites nothing but a trace or an empty file") {
  write_file(folder / "my.cpp", breakfast_source());
  fs::create_symlink("my.cpp", folder / "link.orr");
  for (const std::string name : {"my.cpp", "link.orr", "."}) {
    CHECK_THAT(refusal_of({"record", "-o", name, "--", subject_program(), "quiet"}),
               has(name + " is not a trace"));
    CHECK_THAT(refusal_of({"run", "my.cpp", "-o", name}), has(name + " is not a trace"));
  }
  CHECK(read_file(folder / "my.cpp") == breakfast_source());
  CHECK_THAT(refusal_of({"record", "-o", "nowhere/t.orr", "--", subject_program(), "quiet"}),
             has("nowhere: No such file"));

  write_file(folder / "t.orr", "");
  record("first");
  record("second");
  CHECK_THAT(output_of({"story", "t.orr"}), has("<second>") && !has("<first>"));
}

TEST_CASE_METHOD(desk, "a program that makes no trace is said to, and leaves the old one alone") {
  record("quiet");
  const auto old_trace = read_file(folder / "t.orr");
  CHECK_THAT(refusal_of({"record", "-o", "t.orr", "--", "true"}), has("true made no trace"));
  CHECK(orrery({"record", "-o", "t.orr", "--", "false"}).exit.status == 1);
  CHECK_THAT(refusal_of({"record", "-o", "t.orr", "--", "./absent"}), has("can't run ./absent"));
  CHECK(read_file(folder / "t.orr") == old_trace);
  CHECK(count_files() == 1);
}

TEST_CASE_METHOD(desk, "a program that is killed leaves a trace that says so") {
  const auto result = orrery({"record", "-o", "t.orr", "--", subject_program(), "die"});
  CHECK(result.exit.status == 128 + SIGKILL);
  const auto info = json_of({"info", "t.orr"});
  CHECK(info["complete"] == false);
  CHECK(info["exit"]["signal"] == SIGKILL);
  const auto story = output_of({"story", "t.orr"});
  CHECK_THAT(story, has("<die>"));
  CHECK(story.ends_with(info["caveat"].get<std::string>() + "\n"));
}

TEST_CASE_METHOD(desk, "a trace can be read as it grows, and is finished after an interrupt") {
  const int signal = GENERATE(SIGINT, SIGTERM);
  // A test that a script started in the background has inherited an ignored SIGINT.
  std::signal(signal, SIG_DFL);
  orrery::host::process recorder(
      command({"record", "-o", "t.orr", "--", subject_program(), "hang"}));
  while (!recorder.poll() && (recorder.output().empty() || !fs::exists(folder / "t.orr"))) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  CHECK(json_of({"state", "t.orr"})["tasks"][0]["state"] == "running");

  recorder.send_signal(signal);
  CHECK(recorder.wait().status == 128 + signal);
  const auto info = json_of({"info", "t.orr"});
  CHECK(info["exit"]["signal"] == signal);
  CHECK(info["sources"].size() == 1);
  CHECK(count_files() == 1);
}
