// checks.json and hints.md, as people really write them.
#include "learn/classroom.hpp"
#include "learn/exercise.hpp"

namespace orrery::testing {
namespace {

std::string refusal_of(const std::string& checks) {
  const temporary_folder place;
  write_file(place / "exercise.cpp", "");
  write_file(place / "solution.cpp", "");
  write_file(place / "checks.json", checks);
  try {
    learn::load_exercise(place.path());
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "it was accepted";
}

std::string refusal_of_check(const std::string& keys) {
  return refusal_of(R"({"format": 1, "title": "t", "checks": [{"claim": "c", )" + keys + "}]}");
}

}  // namespace

TEST_CASE("a mistake in checks.json is refused, with its place and the choices") {
  CHECK_THAT(refusal_of("{\n\"format\": 1,,"), has("checks.json: parse error at line 2"));
  CHECK_THAT(refusal_of("[]"), has("must be an object"));
  CHECK_THAT(refusal_of(R"({"format": 2})"), has("its format is 2"));
  const std::string opening = R"({"format": 1, "title": "t", "checks": [], )";
  CHECK_THAT(refusal_of(opening + R"("schedule": 5})"), has("\"schedule\" means nothing here"));
  CHECK_THAT(refusal_of(opening + R"("schedules": 0})"), has("must be a number from 1"));
  CHECK_THAT(refusal_of(opening + R"("allow_findings": ["slow"]})"), has("slow_drain"));
  CHECK_THAT(refusal_of(opening + R"("files": ["../x.hpp"]})"), has("not a file directly in"));
  CHECK_THAT(refusal_of(opening + R"("files": ["solution.cpp"]})"), has("for other files"));

  CHECK_THAT(refusal_of_check(R"("outptu": [])"), has("check 1: it needs one of"));
  CHECK_THAT(refusal_of_check(R"("output": "a")"), has("must be a list of texts"));
  CHECK_THAT(refusal_of_check(R"("output": [], "seconds": 1)"), has("\"seconds\" means nothing"));
  CHECK_THAT(refusal_of_check(R"("seconds": {"at_least": 2, "at_most": 1})"), has("is more than"));
  CHECK_THAT(refusal_of_check(R"("count": {"event": "printed"})"), has("give either"));
  const auto counting = [](const std::string& step) {
    return refusal_of_check(R"("exactly": 1, "count": )" + step);
  };
  CHECK_THAT(counting(R"({"event": "print"})"), has("\"print\" is none"));
  CHECK_THAT(counting(R"({"event": "printed", "text": "a"})"), has("It has: in, at_seconds, line"));
  CHECK_THAT(counting(R"({"event": "task_ended", "result": "ok"})"), has("succeeded, failed"));
  CHECK(counting(R"({"event": "task_ended", "result": "fail*"})") == "it was accepted");
}

TEST_CASE("checks and hints may have a byte order mark and CRLF") {
  const temporary_folder place;
  const auto as_on_windows = [](const std::string& text) {
    return "\xEF\xBB\xBF" + edited(text, "\n", "\r\n");
  };
  write_file(place / "checks.json", as_on_windows(homework_file("checks.json")));
  write_file(place / "hints.md", as_on_windows("1. One\n   line more\n\n2. Два\n\n       code\n"));
  CHECK(learn::load_exercise(place.path()).checks.size() == 4);
  CHECK(learn::hints_of(place.path()) ==
        std::vector<std::string>{"One\nline more", "Два\n\n    code"});
}

}  // namespace orrery::testing
