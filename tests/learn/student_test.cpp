// `orrery learn`, as a student uses it.
#include <csignal>

#include "learn/classroom.hpp"
#include "support/eventually.hpp"
#include "tutorials/readme.hpp"

namespace orrery::testing {

TEST_CASE("the course is copied without its solutions, and never over a student's work") {
  const classroom room;
  const auto first = room.folder / "orrery-course/00-a-function-that-pauses";
  CHECK_THAT(room.orrery({"learn"}), has("0 of 17 passed"));
  CHECK(std::filesystem::exists(first / "lesson.cpp"));
  CHECK(!std::filesystem::exists(first / "solution.cpp"));
  for (const auto& target : find_all(read_file(first / "README.md"), R"(\]\(([^)]+)\))"))
    CHECK(std::filesystem::exists(first / learn::replaced(target, "%20", " ")));

  write_file(first / "exercise.cpp", "mine");
  std::filesystem::remove(first / "lesson.cpp");
  CHECK_THAT(room.orrery({"learn", "start"}), has("Added 1 missing file"));
  CHECK(read_file(first / "exercise.cpp") == "mine");
  CHECK(std::filesystem::exists(first / "lesson.cpp"));
  CHECK_THAT(room.orrery({"learn", "check", "99"}, 2), has("there is no exercise 99"));
}

TEST_CASE("hints come one at a time, and progress of another format is left alone") {
  const classroom room;
  room.orrery({"learn", "start", "."});
  const auto first = room.orrery({"learn", "hint", "3"});
  CHECK_THAT(first, has("Hint 1 of 3") && !has("Hint 2"));
  CHECK_THAT(room.orrery({"learn", "hint", "03"}), has("Hint 2 of 3") && !has("Hint 3"));
  CHECK_THAT(room.orrery({"learn", "list"}), has("03-in-turn-or-together, 2 hints"));

  const auto progress = room.folder / ".orrery-progress.json";
  const std::string newer = edited(read_file(progress), "\"format\": 1", "\"format\": 2");
  write_file(progress, newer);
  CHECK_THAT(room.orrery({"learn", "hint"}, 2), has("has format 2"));
  CHECK(read_file(progress) == newer);
  write_file(progress, "{\"form");
  CHECK_THAT(room.orrery({"learn", "list"}, 2), has("is damaged"));
}

#ifndef ORRERY_SAMPLE_ONLY
namespace {

// An installation whose visualizer only writes down what it was asked to open.
std::filesystem::path use_mock_visualizer(classroom& room) {
  const auto prefix = room.scratch / "installed";
  auto asked = room.scratch / "asked";
  write_script(prefix / "bin/orrery-visualizer", "echo \"$@\" >>'" + asked.string() + "'");
  std::filesystem::copy_file(room.program, prefix / "bin/orrery");
  for (const std::filesystem::path& part : std::filesystem::directory_iterator(build_folder())) {
    if (part.filename() != "bin") std::filesystem::create_symlink(part, prefix / part.filename());
  }
  room.program = prefix / "bin/orrery";
  room.environment["DISPLAY"] = "mock";
  room.environment["XDG_CACHE_HOME"] = room.scratch / "cache";
  return write_file(asked, "");
}

}  // namespace

TEST_CASE("a failure opens the failing schedule at the step that matters") {
  classroom room;
  const auto asked = use_mock_visualizer(room);
  room.orrery({"learn", "start", "."});
  CHECK_THAT(room.orrery({"learn", "check", "09"}, 1), has("but not under schedule"));

  const auto trace = room.folder / "09-races-and-deadlocks/last-run.orr";
  CHECK_THAT(read_file(asked), has(trace.string() + " --step "));
  const auto step = find_all(read_file(asked), R"(--step (\d+))").at(0);
  const auto story = room.orrery({"story", trace});
  CHECK(find_all(story, "\n *" + step + " .* s +(owl|book) awaits pay").size() == 1);
  CHECK_THAT(story, has("-1 seats left"));
  CHECK_THAT(read_file(trace), has("There is one seat left."));
}
#endif

TEST_CASE("the watch grades each save, replays a lesson, and outlives a mistake") {
  const classroom room;
  room.orrery({"learn", "start", "."});
  const auto first = room.folder / "00-a-function-that-pauses";
  host::process watch(room.command({"learn", "watch"}));
  std::size_t read_so_far = 0;
  const auto reaction = [&] {
    std::string said;
    REQUIRE(eventually([&] {
      said = watch.output().substr(read_so_far);
      return cli::contains(said, "Waiting for a save");
    }));
    read_so_far += said.size();
    return said;
  };
  const auto save = [&](const char* name, const std::string& text) {
    std::filesystem::rename(write_file(first / "draft", text), first / name);
    return reaction();
  };
  CHECK_THAT(reaction(), has("NO   steep waits for a timer three times"));

  const std::string right = room.orrery({"learn", "solution"});
  CHECK_THAT(save("exercise.cpp", edited(right, "++minutes;", "++minuets;")),
             has("00-a-function-that-pauses/exercise.cpp:10:") && has("It does not compile"));
  CHECK_THAT(save("exercise.cpp", "\xEF\xBB\xBF" + edited(right, "\n", "\r\n")),
             has("Passed.") && has("1 of 17 passed") && has("Edit  01-lazy-tasks/exercise.cpp"));
  CHECK_THAT(save("lesson.cpp", edited(read_file(first / "lesson.cpp"), "pouring", "sipping")),
             has("last-run.orr"));
  CHECK_THAT(room.orrery({"story", first / "last-run.orr"}), has("sipping at 100 degrees"));

  watch.send_signal(SIGTERM);
  CHECK(watch.wait().succeeded());
  write_file(first / "exercise.cpp", "// second thoughts");
  CHECK_THAT(room.orrery({"learn", "list"}), has("pauses, edited since") && has("next    01"));
}

}  // namespace orrery::testing
