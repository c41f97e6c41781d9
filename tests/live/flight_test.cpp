// The flight recorder.
#include <filesystem>

#include "live/background.hpp"
#include "support/programs.hpp"

namespace orrery::testing {
namespace {

constexpr std::size_t last_bytes = 200'000;

task<> talk(int lines) {
  for (int line = 0; line < lines; ++line) {
    mark(fmt::format("{:<200}", line));
    co_await yield();
  }
}

task<> starve(channel<int>& never_fed) {
  co_await talk(5000);
  co_await never_fed.receive();
}

}  // namespace

TEST_CASE_METHOD(unwatched,
                 "a flight recorder writes nothing until asked, and then the latest events") {
  const temporary_folder scratch;
  const std::string path = scratch / "flight.orr";
  CHECK_FALSE(trace::write_flight_record());
  const trace::recorder flight(path, {.keep_last = last_bytes});
  background idle;
  idle.start(sleep_long());
  idle.settle();
  run([&]() -> task<> {
    co_await talk(5000);
    CHECK_FALSE(std::filesystem::exists(path));
    CHECK(trace::write_flight_record());
  });

  CHECK(std::filesystem::file_size(path) < last_bytes + 1000);
  CHECK(std::filesystem::status(path).permissions() ==
        (std::filesystem::perms::owner_read | std::filesystem::perms::owner_write));
  const sight seen(read_file(path));
  CHECK(seen.run.history().marks.size() > 400);
  CHECK(seen.run.history().marks.back().text.starts_with("4999"));
  CHECK(seen.run.history().gaps.empty());
  CHECK_CONTAINS(seen.run.caveat(), "begins in mid-run");
  // The idle scheduler's events are the oldest of all, but are all that is known of it.
  CHECK_CONTAINS(seen.wait_of("sleep_long"), "a timer");
}

TEST_CASE_METHOD(unwatched,
                 "a flight recorder writes on a deadlock, and ends with who waits for what") {
  const temporary_folder scratch;
  const trace::recorder flight(scratch / "flight.orr", {.keep_last = last_bytes});
  channel<int> never_fed("never fed", 1);
  CHECK_THROWS_AS(run(starve(never_fed)), deadlock_error);
  CHECK_CONTAINS(sight(read_file(scratch / "flight.orr")).wait_of("starve"), "\"never fed\"");
}

TEST_CASE_METHOD(unwatched, "a flight recorder overwrites nothing but a trace") {
  const temporary_folder scratch;
  const trace::recorder flight(write_file(scratch / "notes.txt", "mine"),
                               {.keep_last = last_bytes});
  run(talk(3));
  CHECK_FALSE(trace::write_flight_record());
  CHECK(read_file(scratch / "notes.txt") == "mine");
}

}  // namespace orrery::testing
