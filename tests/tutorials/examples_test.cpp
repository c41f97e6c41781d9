// What each example prints.
#include <algorithm>
#include <filesystem>
#include <map>
#include <string>

#include "support/catch.hpp"
#include "support/programs.hpp"

namespace orrery::testing {
namespace {

const std::map<std::string, std::string> expected_output = {
    {"all_and_any",
     "  near answers\n"
     "  far answers\n"
     "when_all has far and near\n"
     "  near answers\n"
     "when_any has task 1, and the other runs on\n"
     "  far answers\n"
     "the loser gave far\n"
     "  near answers\n"
     "race has task 1, and the other is cancelled\n"},
    {"breakfast", "coffee is ready\n"},
    {"buffer_transfer",
     "sender: vacant\n"
     "receiver: first packet\n"
     "sender, after a failed send: second packet\n"
     "4 of 4 buffers are back in the pool\n"},
    {"count_primes",
     "there are 9592 primes below 100000\n"
     "counting them all took too long\n"},
    {"message_or_alarm",
     "the alarm rang\n"
     "the alarm rang\n"
     "a message came\n"},
    {"quorum_read",
     "all is well\n"
     "  asking east\n  asking west\n"
     "  after 10 ms: green\n"
     "one is slow\n"
     "  asking east\n  asking west\n  asking north\n"
     "  after 35 ms: green\n"
     "one is down\n"
     "  asking east\n  asking west\n  asking north\n  west is down\n"
     "  after 16 ms: green\n"
     "two are down\n"
     "  asking east\n  asking west\n  east is down\n  west is down\n  asking north\n"
     "  after 1 ms: no quorum\n"
     "two are slow\n"
     "  asking east\n  asking west\n  asking north\n"
     "  after 200 ms: out of time\n"},
    {"readiness_quorum",
     "ready: output alarm\n"
     "ready: input output\n"},
    {"shutdown",
     "shutting down\n"
     "mail is stopping\n"
     "web is stopping\n"
     "every task has unwound\n"},
    {"task_basics",
     "the task is made\n"
     "the task is ready\n"
     "the task runs until its first wait\n"
     "a child gave 42\n"
     "a child threw, and its parent caught it\n"
     "no work is left\n"},
    {"timed_jobs",
     "report is done\n"
     "index is done\n"
     "backup is done\n"
     "all jobs are joined\n"},
};

// One that needs arguments or a peer is a dependency of the test program that provides those.
bool has_tests_of_its_own(const std::string& name) {
  const std::filesystem::directory_iterator folders(source_folder() / "tests");
  return std::any_of(begin(folders), end(folders), [&](const std::filesystem::path& folder) {
    const auto build_file = folder / "CMakeLists.txt";
    return exists(build_file) && read_file(build_file).find("example_" + name) != std::string::npos;
  });
}

}  // namespace

TEST_CASE("each example prints what it should, and ends well") {
  for (const auto& [name, output] : expected_output) {
    // The simulated clock keeps a busy machine from changing the order. But it stands still during
    // an offload, so a timeout around one needs the real clock.
    const char* clock = name == "count_primes" ? "real" : "simulated";
    const auto ran = run_program({.arguments = {build_folder() / "examples" / name},
                                  .environment = {{"ORRERY_CLOCK", clock}}});
    INFO(name);
    CHECK(ran.output == output);
    CHECK(ran.errors.empty());
    CHECK(ran.exit.succeeded());
  }
}

TEST_CASE("every example is tested, and is in the index") {
  const auto folder = source_folder() / "examples";
  const auto index = read_file(folder / "README.md");
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    if (file.extension() != ".cpp") continue;
    INFO(file);
    CHECK((expected_output.contains(file.stem()) || has_tests_of_its_own(file.stem())));
    CHECK(index.find('(' + file.filename().string() + ')') != std::string::npos);
  }
}

}  // namespace orrery::testing
