// Where io_uring is forbidden, as a container forbids it: by a seccomp filter, in a child process.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "files/rig.hpp"
#include "replay/traces.hpp"

namespace orrery::testing {
namespace {

void forbid_system_call(std::uint32_t number) {
  std::array<sock_filter, 4> rules{{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                                    {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, number},
                                    {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | EPERM},
                                    {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}}};
  const sock_fprog filter{rules.size(), rules.data()};
  REQUIRE(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

bool kernel_allows_rings() {
  std::array<std::uint64_t, 15> parameters{};
  const unique_descriptor ring(static_cast<int>(::syscall(SYS_io_uring_setup, 1, &parameters)));
  return ring && ::syscall(SYS_io_uring_enter, ring.get(), 0, 0, 0, nullptr, 0) == 0;
}

task<bool> is_on_ring() {
  co_return file::uses_io_uring();
}

}  // namespace

TEST_CASE("the ring is used where the kernel allows it, unless it is turned off", "[file]") {
  CHECK(run(is_on_ring()) == kernel_allows_rings());
  ::setenv("ORRERY_IO_URING", "off", 1);
  CHECK(!run(is_on_ring()));
  ::setenv("ORRERY_IO_URING", "0", 1);
  CHECK_CONTAINS(message_thrown_by([] { run(file::open("/dev/null")); }), "neither `on` nor `off`");
  ::unsetenv("ORRERY_IO_URING");
}

TEST_CASE("on the simulated clock both back ends tell the same story") {
  const temporary_folder scratch;
  const auto story_with = [&](const char* setting) {
    ::setenv("ORRERY_IO_URING", setting, 1);
    const auto recorded = recording_of([&] {
      simulate([&]() -> task<> {
        file notes = co_await file::open(scratch / setting, file_mode::create);
        completion_set<1> set;
        auto writing = set.start(notes.write_at(0, "words"));
        co_await set.drain();
        co_await notes.close();
      });
    });
    ::unsetenv("ORRERY_IO_URING");
    return story_of(recorded, true);
  };
  CHECK(story_with("on") == story_with("off"));
}

TEST_CASE("where io_uring is forbidden, files work on the pool") {
  const auto child = GENERATE("no ring can be made", "no ring can be entered", "a ring is cut off");
  const auto ran =
      run_program({.arguments = {std::filesystem::canonical("/proc/self/exe"), child}});
  INFO(ran.output << ran.errors);
  CHECK(ran.exit.succeeded());
  CHECK_CONTAINS(ran.output, "All tests passed");
}

// A filter can't be taken off again, so these three run only as children of the test above.

TEST_CASE("no ring can be made", "[.]") {
  forbid_system_call(SYS_io_uring_setup);
  REQUIRE(!kernel_allows_rings());
  REQUIRE(::execl("/proc/self/exe", "runtime_files_test", "[file]", nullptr) == 0);
}

TEST_CASE("no ring can be entered", "[.]") {
  forbid_system_call(SYS_io_uring_enter);
  CHECK(!run(is_on_ring()));
  CHECK(run(file::open("/dev/null")).is_open());
}

TEST_CASE("a ring is cut off", "[.]") {
  const temporary_folder scratch;
  run([&]() -> task<> {
    const file notes = co_await file::open(scratch / "notes", file_mode::create);
    forbid_system_call(SYS_io_uring_enter);
    co_await when_all(notes.write_at(0, "one "), notes.write_at(4, "two "));
    CHECK(!file::uses_io_uring());
    co_await notes.write_at(8, "three");
  });
  CHECK(read_file(scratch / "notes") == "one two three");
}

}  // namespace orrery::testing
