// Child processes, scratch folders and the list of lessons.
#include <csignal>

#include "host/lessons.hpp"
#include "support/catch.hpp"
#include "support/programs.hpp"

using namespace orrery::testing;
namespace host = orrery::host;

TEST_CASE("arguments reach a program as they are, with no shell between") {
  const auto result = run_program({{"printf", "[%s]", "two words", "$HOME;*", ""}});
  CHECK(result.exit.succeeded());
  CHECK(result.output == "[two words][$HOME;*][]");
}

TEST_CASE("a program gets its own folder and environment, and its streams are kept apart") {
  const temporary_folder scratch;
  write_file(scratch / "here", "found ");
  const auto result =
      run_program({.arguments = {"sh", "-c", "cat here; echo $ADDED ${HOME-gone} >&2; exit 3"},
                   .environment = {{"ADDED", "new"}, {"HOME", std::nullopt}},
                   .folder = scratch.path()});
  CHECK(result.output == "found ");
  CHECK(result.errors == "new gone\n");
  CHECK(result.exit.status == 3);
}

TEST_CASE("a running program can be polled, and its death by a signal is reported") {
  host::process sleeper({{"sleep", "600"}});
  CHECK_FALSE(sleeper.poll());
  sleeper.send_signal(SIGKILL);
  CHECK(sleeper.wait().signal == SIGKILL);
  CHECK(sleeper.wait().shell_status() == 137);
}

TEST_CASE("a program that can't be started is named in the error") {
  CHECK_THROWS_WITH(run_program({{"./no such program"}}),
                    "can't run ./no such program: No such file or directory");
}

TEST_CASE("a temporary folder goes away with its contents") {
  const auto file = write_file(temporary_folder() / "inner/file", "text");
  CHECK_FALSE(std::filesystem::exists(file.parent_path().parent_path()));
}

TEST_CASE("lessons are listed in order with their titles, however the README was saved") {
  const temporary_folder tutorials;
  write_file(tutorials / "10-sets/lesson.cpp", "");
  write_file(tutorials / "06-drains/lesson.cpp", "");
  write_file(tutorials / "06-drains/README.md", "\xEF\xBB\xBF# 06 Cancellation drains\r\nText\r\n");
  write_file(tutorials / "07-no-program/README.md", "# 07 No program\n");
  write_file(tutorials / "pictures/lesson.cpp", "");

  const auto lessons = host::list_lessons(tutorials.path());
  REQUIRE(lessons.size() == 2);
  CHECK(lessons[0].title == "Cancellation drains");
  CHECK(lessons[1].title == "sets");
  for (const auto* word : {"6", "06", "drains", "06-drains"}) CHECK(lessons[0].is_called(word));
  for (const auto* word : {"0", "1", ""}) CHECK_FALSE(lessons[1].is_called(word));
  CHECK(host::list_lessons(tutorials / "missing").empty());
}
