// `cmake --install`, and the three ways to use what it installs. The prefix is moved first.
#include "host/lessons.hpp"
#include "support/programs.hpp"
#include "support/text.hpp"

using namespace orrery::testing;
namespace fs = std::filesystem;

namespace {

class installed {
 protected:
  installed() {
    run({ORRERY_CMAKE, "--install", build_folder(), "--prefix", folder_ / "first place"});
    fs::rename(folder_ / "first place", prefix());
    fs::copy_file(source_folder() / "tests/support/breakfast.cpp", file("my.cpp"));
  }

  [[nodiscard]] fs::path prefix() const { return file("moved here"); }
  [[nodiscard]] fs::path file(const char* name) const { return folder_ / name; }

  std::string run(std::vector<std::string> arguments) const {
    const auto result = run_program({.arguments = std::move(arguments),
                                     .environment = {{"CXX", ORRERY_COMPILER},
                                                     {"CXXFLAGS", ORRERY_FLAGS},
                                                     {"DESTDIR", std::nullopt},
                                                     {"ORRERY_CLOCK", "simulated"},
                                                     {"XDG_CACHE_HOME", file("cache")}},
                                     .folder = folder_.path()});
    INFO(result.output << result.errors);
    REQUIRE(result.exit.succeeded());
    return result.output;
  }

 private:
  temporary_folder folder_;
};

}  // namespace

TEST_CASE_METHOD(installed, "an outside project builds by find_package") {
  write_file(file("CMakeLists.txt"), R"(
    cmake_minimum_required(VERSION 3.22)
    project(outside CXX)
    find_package(orrery 0.1 REQUIRED)
    add_executable(my my.cpp)
    target_link_libraries(my PRIVATE orrery::orrery)
    add_executable(my_test my_test.cpp)
    target_link_libraries(my_test PRIVATE orrery::explore))");
  write_file(file("my_test.cpp"), R"(
    #include <orrery/explore.hpp>
    int main() { return orrery::explore([] {}).runs == 1 ? 0 : 1; })");
  run({ORRERY_CMAKE, "-G", ORRERY_GENERATOR, "-B", "out",
       "-DCMAKE_PREFIX_PATH=" + prefix().string()});
  run({ORRERY_CMAKE, "--build", "out"});
  run({file("out/my_test")});
  CHECK(run({file("out/my")}) == "coffee is ready\n");
}

TEST_CASE_METHOD(installed, "an outside project builds by pkg-config") {
  const auto script = write_script(file("build.sh"), R"sh(
    export PKG_CONFIG_PATH="$1:$PKG_CONFIG_PATH"
    eval "$CXX $CXXFLAGS -std=c++20 my.cpp -o my $(pkg-config --cflags --libs orrery)")sh");
  run({script, prefix() / ORRERY_LIBDIR / "pkgconfig"});
  CHECK(run({file("my")}) == "coffee is ready\n");
}

TEST_CASE_METHOD(installed,
                 "the installed command has the lessons, and compiles by its own files") {
  const auto command = prefix() / "bin/orrery";
  CHECK_THAT(run({command, "run", "my.cpp", "--no-view"}), has("coffee is ready\n"));

  fs::remove(prefix() / ORRERY_LIBDIR / "liborrery.a");
  CHECK_THAT(run_program({.arguments = {command, "run", file("my.cpp"), "--no-view"},
                          .environment = {{"XDG_CACHE_HOME", file("cache")}}})
                 .errors,
             has("moved here/" ORRERY_LIBDIR "/liborrery.a"));

  CHECK(orrery::host::list_lessons(prefix() / "share/orrery/tutorials").size() ==
        orrery::host::list_lessons(source_folder() / "tutorials").size());
  CHECK(fs::exists(prefix() / "bin/orrery-visualizer") ==
        fs::exists(build_folder() / "bin/orrery-visualizer"));
}
