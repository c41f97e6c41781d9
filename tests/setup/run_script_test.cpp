// What ./run installs and builds. Its PATH holds only stand-ins, so nothing real is touched.
#include "support/programs.hpp"
#include "support/text.hpp"

using namespace orrery::testing;
namespace fs = std::filesystem;

namespace {

class machine {
 protected:
  machine() {
    fs::create_directories(file("my clone"));
    fs::copy(source_folder() / "cmake", file("my clone/cmake"));
    fs::copy(source_folder() / "run", file("my clone/run"));
    for (const auto* harmless :
         {"bash", "cat", "dirname", "env", "grep", "nproc", "readlink", "rm"}) {
      const auto path = run_program({{"sh", "-c", "command -v \"$0\"", harmless}}).output;
      fs::create_directories(file("path"));
      fs::create_symlink(path.substr(0, path.size() - 1), file("path") / harmless);
    }
    for (const auto* name : {"apt-get", "cmake", "ninja", "ctest", "clang++-19"}) add_program(name);
    add_program("sudo", R"(exec "$@")");
    write_script(file("path/id"), "echo 1000");
    write_script(file("path/dpkg-query"), R"(grep -qxF "$3" "$FAKES/missing" || echo installed)");
    write_script(
        file("path/apt-cache"),
        R"(grep -qxF "$2" "$FAKES/offered" && echo Candidate: 1.0 || echo Candidate: none)");
    write_script(file("my clone/build/bin/orrery"), R"(printf '[%s]' "$PWD" "$@"; exit 5)");
    for (const auto* list : {"missing", "offered", "log"}) write_file(file(list), "");
  }

  [[nodiscard]] fs::path file(const fs::path& name) const { return folder_ / name; }
  [[nodiscard]] std::string log() const { return read_file(file("log")); }

  void add_program(const std::string& name, const std::string& then = "") const {
    write_script(file("path") / name, "echo " + name + " \"$@\" >> \"$FAKES/log\"\n" + then);
  }

  program_result run(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), file("my clone/run"));
    return run_program(
        {.arguments = arguments,
         .environment = {{"PATH", file("path")}, {"FAKES", folder_.path()}, {"CXX", std::nullopt}},
         .folder = file("path")});
  }

  // Requires that ./run gives up before it installs or builds anything.
  [[nodiscard]] std::string refusal() const {
    const auto result = run({"build"});
    CHECK(result.exit.status == 2);
    CHECK_THAT(log(), !has("install") && !has("cmake"));
    return result.errors;
  }

 private:
  temporary_folder folder_;
};

}  // namespace

TEST_CASE_METHOD(machine, "with nothing missing, ./run builds without apt or sudo") {
  write_file(file("missing"), "xvfb\n");
  CHECK(run({"build"}).exit.succeeded());
  CHECK_THAT(log(), has("--preset default") && has("--target orrery-programs"));
  CHECK_THAT(log(), !has("apt-get") && !has("sudo"));
}

TEST_CASE_METHOD(machine, "only what is missing is installed, by sudo unless run as root") {
  write_file(file("missing"), "libfmt-dev\nxvfb\n");
  write_file(file("offered"), "libfmt-dev\nxvfb\n");
  const bool is_root = GENERATE(false, true);
  if (is_root) write_script(file("path/id"), "echo 0");

  CHECK_THAT(run({"test", "-R", "cli"}).errors, has("installing libfmt-dev xvfb\n"));
  CHECK_THAT(log(), has("--no-remove libfmt-dev xvfb\n") && has("ctest") && has("-R cli"));
  CHECK(has("sudo").match(log()) != is_root);
}

TEST_CASE_METHOD(machine, "with no good compiler, the best one on offer is installed") {
  fs::remove(file("path/clang++-19"));
  add_program("c++", "exit 1");
  const auto [offered, best] = GENERATE(table<std::string, std::string>(
      {{"g++-13\nclang-19\n", "clang-19"}, {"clang-18\ng++-13\ng++-14\n", "g++-14"}}));
  write_file(file("offered"), offered);
  CHECK(run({"build"}).exit.succeeded());
  CHECK_THAT(log(), has("--no-remove " + best + "\n"));
}

TEST_CASE_METHOD(machine, "where its needs can't be met, ./run says so and installs nothing") {
  write_file(file("missing"), "libfmt-dev\nlibimgui-dev\n");
  write_file(file("offered"), "libfmt-dev\ng++-12\n");

  SECTION("apt lacks a library") {
    CHECK_THAT(refusal(), has("does not offer: libimgui-dev"));
  }
  SECTION("apt has no good compiler") {
    fs::remove(file("path/clang++-19"));
    CHECK_THAT(refusal(), has("no supported compiler") && has("GCC 13"));
  }
  SECTION("there is no sudo") {
    fs::remove(file("path/sudo"));
    CHECK_THAT(refusal(), has("libfmt-dev libimgui-dev") && has("no sudo"));
  }
  SECTION("there is no apt") {
    fs::remove(file("path/apt-get"));
    fs::remove(file("path/ninja"));
    CHECK_THAT(refusal(), has("no apt") && has("Clang 19") && has("libasio-dev"));
  }
}

TEST_CASE_METHOD(machine, "a system with no apt but with the tools goes on to CMake") {
  fs::remove(file("path/apt-get"));
  CHECK(run({"build"}).exit.succeeded());
  CHECK_THAT(log(), has("cmake --build"));
}

TEST_CASE_METHOD(machine, "other arguments go to the command, in the caller's folder") {
  add_program("cmake", "echo building");
  const auto result = run({"story", "my trace.orr"});
  CHECK(result.output == "[" + fs::canonical(file("path")).string() + "][story][my trace.orr]");
  CHECK(result.exit.status == 5);
  CHECK_THAT(run({}).output, has("[run][06]"));
}

TEST_CASE_METHOD(machine, "after a failed build, no stale program is run") {
  add_program("cmake", R"([ "$1" != --build ])");
  const auto result = run({});
  CHECK_FALSE(result.exit.succeeded());
  CHECK(result.output.empty());
}
