// `orrery run` and `orrery view`: from a source file or a lesson to its replay.
#include <csignal>

#include "cli/desk.hpp"

using namespace orrery::testing;
namespace fs = std::filesystem;

namespace {

std::string program_that(const std::string& does) {
  return "#include <orrery/orrery.hpp>\n#include <cassert>\norrery::task<> work() { " + does +
         " co_return; }\nint main() { orrery::run(work()); }\n";
}

}  // namespace

TEST_CASE_METHOD(desk,
                 "the first program makes coffee, and its story tells how the tea was drained") {
  write_file(folder / "my.cpp", breakfast_source());
  const auto output =
      output_of({"run", "my.cpp", "--no-view", "--clock", "simulated", "-o", "t.orr"});
  const auto story = output_of({"story", "t.orr"});
  CHECK(output == "coffee is ready\n" + story);
  CHECK_THAT(story, !has("tea is ready"));

  const auto request = story.find("asks scope \"kitchen\" to stop (my.cpp:13)");
  REQUIRE(request != std::string::npos);
  const auto drain = story.substr(request);
  CHECK_THAT(drain, has("2.500 s") && has("my.cpp:5") && has("cancelled"));
  CHECK(drain.rfind("scope \"kitchen\"") > drain.find("cancelled"));

  const auto step = std::to_string(std::stoi(step_of("clock jumps")) - 1);
  const auto state = json_of({"state", "t.orr", "--step", step});
  int brewing = 0;
  for (const auto& task : state["tasks"]) {
    if (task["name"] != "brew") continue;
    ++brewing;
    CHECK(task["state"] == "waiting");
    CHECK_THAT(task["waiting_for"], has("timer"));
    CHECK(task["site"] == "my.cpp:5");
    CHECK(task["scope"] == state["scopes"][0]["id"]);
  }
  CHECK(brewing == 2);
  CHECK(state["scopes"][0]["name"] == "kitchen");
  CHECK_THAT(output_of({"state", "t.orr", "--step", step}),
             has("\n  scope \"kitchen\": ") && has("\n    brew #"));

  std::vector<std::string> endings;
  const auto end = json_of({"state", "t.orr", "--step", "end"});
  for (const auto& task : end["tasks"]) {
    if (task["name"] == "brew") endings.push_back(task["state"]);
  }
  CHECK(endings == words{"cancelled", "done"});
}

TEST_CASE_METHOD(desk,
                 "a file saved on Windows, in a folder with spaces and accents, runs the same") {
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : breakfast_source())
    saved += letter == '\n' ? "\r\n" : std::string{letter};
  write_file(folder / "mes leçons/100% café/my.cpp", saved);
  write_file(folder / "my.cpp", breakfast_source());

  const auto clean = output_of({"run", "my.cpp", "--no-view", "--clock", "simulated"});
  const std::string trace = "mes leçons/100% café/%p.orr";
  CHECK(output_of({"run", "mes leçons/100% café/my.cpp", "--no-view", "--clock", "simulated", "-o",
                   trace}) == clean);
  CHECK(json_of({"info", trace})["sources"] == words{"~/mes leçons/100% café/my.cpp"});
  CHECK_THAT(read_file(folder / trace), has(saved) && !has(folder.path()));
}

TEST_CASE_METHOD(desk, "a lesson is found by number or name, and an edit to it is seen at once") {
  const auto lesson = use_bare_installation() / "share/orrery/tutorials/06-drains";
  write_file(lesson / "README.md", "# 06 All about drains\n");
  for (const std::string name : {"6", "06", "drains"}) {
    write_file(lesson / "lesson.cpp", program_that("orrery::print(\"as " + name + "\");"));
    CHECK(output_of({"run", name}).starts_with("as " + name + "\n"));
  }
  CHECK_THAT(refusal_of({"run", "99"}), has("no lesson 99") && has("06  All about drains"));
  CHECK_THAT(refusal_of({"run"}), has("06  All about drains"));
}

TEST_CASE_METHOD(desk, "what can't be run is refused by name") {
  CHECK_THAT(refusal_of({"run", "missing.cpp"}), has("no file missing.cpp"));
  write_file(folder / "t.orr", "");
  CHECK_THAT(refusal_of({"run", "t.orr"}), has("t.orr is not a .cpp file"));
}

TEST_CASE_METHOD(desk, "a failed assert stops the program, and the story is told up to there") {
  write_file(folder / "my.cpp", program_that("orrery::mark(\"last words\"); assert(false);"));
  const auto result = orrery({"run", "my.cpp", "--no-view"});
  CHECK(result.exit.status == 128 + SIGABRT);
  CHECK_THAT(result.errors, has("my.cpp aborted"));
  CHECK_THAT(result.output, has("last words"));
}

TEST_CASE_METHOD(desk, "what was recorded is shown after the size limit and Ctrl-C") {
  environment["ORRERY_TRACE_LIMIT"] = "16K";
  write_file(folder / "my.cpp", "#include <csignal>\n" + program_that(R"(
    for (int i = 0; i < 9000; ++i) orrery::mark("again");
    std::signal(SIGINT, SIG_DFL);
    std::raise(SIGINT);)"));
  const auto result = orrery({"run", "my.cpp", "--no-view"});
  CHECK(result.exit.status == 128 + SIGINT);
  CHECK_THAT(result.output, has("marks \"again\"") && has("it reached its size limit"));
}

TEST_CASE_METHOD(desk, "a user with no home folder gets the trace in the current one") {
  environment = {{"HOME", std::nullopt}, {"XDG_CACHE_HOME", std::nullopt}};
  write_file(folder / "my.cpp", program_that(""));
  output_of({"run", "my.cpp", "--no-view"});
  CHECK(json_of({"info", "my.orr"})["complete"] == true);
}

TEST_CASE_METHOD(desk, "a window is opened where there is a display, and else a picture is drawn") {
  const auto visualizer = use_bare_installation() / "bin/orrery-visualizer";
  CHECK_THAT(refusal_of({"view", "t.orr"}), has("orrery-visualizer: No such file"));

  write_script(visualizer, R"(printf '[%s]' "$@"; [ $# != 1 ] || [ "$DISPLAY" = good ] || exit 2)");
  CHECK(output_of({"view", "a b.orr", "--tab", "[x,y]"}) == "[a b.orr][--tab][[x,y]]");

  write_file(folder / "my.cpp", breakfast_source());
  const words run = {"run", "my.cpp", "--clock", "simulated", "-o", "t.orr"};
  const std::string trace = fs::canonical(folder.path()) / "t.orr";
  environment["DISPLAY"] = "good";
  CHECK(output_of(run) == "coffee is ready\n[" + trace + "]");

  for (const auto* display : {"", "broken"}) {
    environment["DISPLAY"] = display;
    const auto result = orrery(run);
    CHECK(result.exit.succeeded());
    CHECK_THAT(result.output, has("to stop") && has("[--tab][drains]") && has(trace + ".png]"));
    CHECK_THAT(result.errors, has("picture of the replay is in t.orr.png"));
  }
}

TEST_CASE_METHOD(desk, "a mistake on the command line is named") {
  CHECK_THAT(output_of({}), has("record") && has("story"));
  CHECK_THAT(refusal_of({"stroy"}), has("'stroy' is not a command"));
  CHECK_THAT(refusal_of({"story"}), has("TRACE"));
  CHECK_THAT(refusal_of({"story", "t.orr", "--evrything"}), has("--evrything"));
  CHECK_THAT(refusal_of({"run", "my.cpp", "--seed", "-1"}), has("--seed"));
  CHECK_THAT(refusal_of({"run", "my.cpp", "--clock", "fast"}), has("simulated"));
  CHECK_THAT(refusal_of({"record", "-o", "t.orr"}), has("name the program"));
}
