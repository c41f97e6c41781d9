// The command line: pictures with no display, and what it says of bad input.
#include <stb_image.h>

#include <memory>
#include <set>

#include "support/catch.hpp"
#include "support/programs.hpp"
#include "traces.hpp"

namespace orrery::testing {
namespace {

using Catch::Contains;
using Catch::StartsWith;

program_result visualize(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), build_folder() / "bin/orrery-visualizer");
  return run_program({.arguments = arguments,
                      .environment = {{"DISPLAY", std::nullopt},
                                      {"WAYLAND_DISPLAY", std::nullopt},
                                      {"XDG_STATE_HOME", std::nullopt},
                                      {"HOME", std::nullopt}}});
}

struct picture {
  int width = 0;
  int height = 0;
  std::vector<unsigned char> greys;

  bool operator==(const picture&) const = default;
};

picture picture_of(std::vector<std::string> arguments) {
  const temporary_folder folder;
  const std::string file = folder / "a picture é.png";
  arguments.insert(arguments.end(), {"--png", file});
  const program_result result = visualize(arguments);
  INFO(result.errors);
  REQUIRE(result.exit.succeeded());
  picture read;
  const std::unique_ptr<unsigned char, decltype(&stbi_image_free)> pixels(
      stbi_load(file.c_str(), &read.width, &read.height, nullptr, 1), stbi_image_free);
  REQUIRE(pixels != nullptr);
  read.greys.assign(pixels.get(), pixels.get() + read.width * read.height);
  return read;
}

void check_refused(const std::vector<std::string>& arguments, const std::string& cause) {
  const program_result result = visualize(arguments);
  CHECK(result.exit.shell_status() == 2);
  CHECK_THAT(result.errors, StartsWith("orrery: ") && Contains(cause));
  CHECK(result.output.empty());
}

}  // namespace

TEST_CASE("a picture needs no display, and has the size and the theme that were asked for") {
  const picture light = picture_of({trace_of("drain"), "--size", "1001x603"});
  CHECK(light.width == 1001);
  CHECK(light.height == 603);
  CHECK(light.greys.front() > 200);
  CHECK(std::set(light.greys.begin(), light.greys.end()).size() > 100);
  CHECK(picture_of({trace_of("drain"), "--size", "1001x603", "--theme", "dark"}).greys.front() <
        50);
}

TEST_CASE(
    "the step, the tab, the scale and the selection each change the picture, and nothing else "
    "does") {
  const auto with = [](std::vector<std::string> options) {
    options.insert(options.end(), {trace_of("drain"), "--size", "960x560"});
    return picture_of(options);
  };
  const picture plain = with({});
  CHECK((with({"--step", "0"}) == plain));
  CHECK((with({"--step", "end"}) != plain));
  CHECK((with({"--tab", "drains"}) != plain));
  CHECK((with({"--by-time"}) != plain));
  CHECK((with({"--select", "1"}) != plain));
}

TEST_CASE("with no trace, the picture is of the start screen") {
  const picture start = picture_of({"--size", "960x560"});
  CHECK(std::set(start.greys.begin(), start.greys.end()).size() > 100);
}

TEST_CASE("a file that is no trace is refused by name") {
  const temporary_folder folder;
  const std::string png = folder / "out.png";
  check_refused({folder / "missing.orr", "--png", png}, "missing.orr");
  check_refused({write_file(folder / "nothing.orr", ""), "--png", png}, "is empty");
  check_refused(
      {write_file(folder / "notes.txt", "These are not the events of any run."), "--png", png},
      "notes.txt");
  CHECK(!std::filesystem::exists(png));
}

TEST_CASE("a bad option is refused with its cause") {
  const std::string trace = trace_of("one");
  check_refused({trace, "--step", "99999999999"}, "past the end");
  check_refused({trace, "--step", "last"}, "--step takes");
  check_refused({trace, "--size", "12x"}, "--size takes");
  check_refused({trace, "--tab", "nothing"}, "--tab");
  check_refused({trace, "--select", "777"}, "no task with the number 777");
  check_refused({"--step", "3"}, "TRACE");
}

TEST_CASE("--png does not overwrite a file that is no picture") {
  const temporary_folder folder;
  check_refused({trace_of("one"), "--png", write_file(folder / "my.cpp", "int x;")},
                "is not a PNG");
  CHECK(read_file(folder / "my.cpp") == "int x;");
}

TEST_CASE("with no display, the error points to --png") {
  check_refused({trace_of("one")}, "--png");
}

TEST_CASE("a picture that can't be written is an error, and never replaces the trace") {
  const temporary_folder folder;
  const std::string trace = write_file(folder / "copy.orr", read_file(trace_of("one")));
  check_refused({trace, "--size", "640x400", "--png", folder / "no/such/folder.png"},
                "can't write");
  check_refused({trace, "--png", trace}, "the trace itself");
  CHECK(read_file(trace) == read_file(trace_of("one")));
}

}  // namespace orrery::testing
