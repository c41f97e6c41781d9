// copy_file and watch_dir, used as a person would use them.
#include <algorithm>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <set>
#include <thread>

#include "support/catch.hpp"
#include "support/programs.hpp"
#include "support/text.hpp"

namespace orrery::testing {
namespace {

namespace fs = std::filesystem;

std::string example(const char* name) {
  return build_folder() / "examples" / name;
}

program_result copy(const temporary_folder& place, const char* from, const char* to) {
  return run_program({.arguments = {example("copy_file"), from, to}, .folder = place.path()});
}

std::set<std::string> names_in(const temporary_folder& place) {
  std::set<std::string> names;
  for (const fs::path& each : fs::directory_iterator(place.path())) names.insert(each.filename());
  return names;
}

template <class Condition>
void wait_until(host::process& running, Condition holds) {
  while (!holds()) {
    if (running.poll()) FAIL("it has ended: " << running.errors());
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

TEST_CASE("copy_file copies the contents and the permissions, on both back ends") {
  const char* setting = GENERATE("on", "off");
  const std::size_t size = GENERATE(0U, 9'500'000U);
  const temporary_folder place;
  std::string contents;
  for (int number = 0; contents.size() < size; ++number) contents += std::to_string(number);
  fs::permissions(write_file(place / "é from", contents), fs::perms{0750});
  const auto ran = run_program({.arguments = {example("copy_file"), "é from", "to"},
                                .environment = {{"ORRERY_IO_URING", setting}},
                                .folder = place.path()});
  CHECK(ran.output == "copied " + std::to_string(contents.size()) + " bytes\n");
  CHECK(ran.exit.succeeded());
  CHECK((read_file(place / "to") == contents));
  CHECK(fs::status(place / "to").permissions() == fs::perms{0750});
  CHECK(names_in(place).size() == 2);
}

TEST_CASE("copy_file copies into a folder, and through a link") {
  const temporary_folder place;
  write_file(place / "from", "new");
  fs::create_symlink(write_file(place / "folder/real", "old, and longer"), place / "link");
  CHECK(copy(place, "from", "folder").exit.succeeded());
  CHECK(copy(place, "from", "link").exit.succeeded());
  CHECK(read_file(place / "folder/from") == "new");
  CHECK(read_file(place / "folder/real") == "new");
  CHECK(fs::is_symlink(place / "link"));
}

TEST_CASE("copy_file refuses what it can't do, says why, and changes nothing") {
  const auto [from, to, why] = GENERATE(
      table<const char*, const char*, const char*>({{"from", "./from", "the very file"},
                                                    {"from", "twin", "the very file"},
                                                    {"from", ".", "the very file"},
                                                    {"absent", "from", "\"absent\" does not exist"},
                                                    {".", "from", "not a regular file"},
                                                    {"from", "absent/to", "no existing folder"},
                                                    {"/proc/self/status", "from", "grew"}}));
  const temporary_folder place;
  fs::create_hard_link(write_file(place / "from", "precious"), place / "twin");
  const auto ran = copy(place, from, to);
  CHECK(ran.exit.status == 1);
  CHECK_THAT(ran.errors, has(why));
  CHECK(read_file(place / "from") == "precious");
  CHECK(names_in(place).size() == 2);
}

TEST_CASE("copy_file leaves the target as it was after a failed write, and after Ctrl-C") {
  const temporary_folder place;
  fs::resize_file(write_file(place / "from", ""), std::uint64_t{64} << 30U);
  write_file(place / "to", "precious");
  SECTION("a failed write") {
    const auto ran = run_program(
        {.arguments = {"sh", "-c", "ulimit -f 4000 && exec \"$0\" from to", example("copy_file")},
         .folder = place.path()});
    CHECK(ran.exit.status == 1);
    CHECK_THAT(ran.errors, has("File too large"));
  }
  SECTION("Ctrl-C") {
    host::process copying({.arguments = {example("copy_file"), "from", "to"},
                           .folder = place.path(),
                           .capture = true});
    wait_until(copying, [&] { return names_in(place).size() == 3; });
    copying.send_signal(SIGINT);
    CHECK(copying.wait().status == 128 + SIGINT);
  }
  CHECK(read_file(place / "to") == "precious");
  CHECK(names_in(place).size() == 2);
}

TEST_CASE("watch_dir prints changes, with names as text, and ends well on Ctrl-C") {
  const temporary_folder place;
  host::process watching(
      {.arguments = {example("watch_dir"), "."}, .folder = place.path(), .capture = true});
  const auto wait_for = [&](const char* text) {
    wait_until(watching, [&] { return watching.output().ends_with(text); });
  };
  wait_for("watching .\n");
  fs::create_directory(place / "é");
  wait_for("\"./é\"\n");
  fs::rename(place / "é", place / "two\nlines");
  wait_for("lines\"\n");
  watching.send_signal(SIGINT);
  CHECK(watching.wait().succeeded());
  CHECK(watching.output() == R"(watching .
created folder "./é"
removed folder "./é"
created folder "./two\nlines"
stopped
)");
  CHECK_THAT(run_program({.arguments = {example("watch_dir"), place / "absent"}}).errors,
             has("can't watch"));
}

}  // namespace orrery::testing
