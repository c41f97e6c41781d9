// What `orrery run` says of a program that does not compile.
#include <algorithm>

#include "cli/desk.hpp"

using namespace orrery::testing;
namespace fs = std::filesystem;

namespace {

// `code` begins on line 2.
std::string errors_in(const desk& user, const std::string& code) {
  write_file(user.folder / "my.cpp", "#include <orrery/orrery.hpp>\n" + code + "\n");
  auto errors = user.refusal_of({"run", "my.cpp", "-o", "t.orr"});
  CHECK_THAT(errors, has("orrery: my.cpp did not compile") && !has("\x1b"));
  INFO(errors);
  CHECK(std::ranges::count(errors, '\n') <= 24);
  return errors;
}

}  // namespace

TEST_CASE_METHOD(desk, "the first error comes first, with its line, and the old trace is kept") {
  record("set");
  const auto old_trace = read_file(folder / "t.orr");
  const auto errors = errors_in(*this, "int main() {\n first();\n b();\n c();\n d();\n e();\n}");
  CHECK(errors.starts_with("my.cpp:3:2: error: "));
  CHECK_THAT(errors, has("| first();") || has("|  first();"));
  CHECK_THAT(errors, has("and 2 more"));
  CHECK(read_file(folder / "t.orr") == old_trace);
  CHECK(count_files() == 2);
}

TEST_CASE_METHOD(desk, "an error deep in a template is shown at the user's own line") {
  const auto errors =
      errors_in(*this,
                "#include <algorithm>\n#include <vector>\nstruct cup {};\n"
                "int main() { std::vector<cup> v; std::sort(v.begin(), v.end()); }");
  CHECK_THAT(errors, has("my.cpp:5:") && has("std::sort(v.begin()") && !has("/usr/"));
  CHECK_THAT(orrery({"run", "my.cpp", "--verbose"}).errors, has("stl_algo.h") && has("-std=c++20"));
}

TEST_CASE_METHOD(desk, "a static_assert in a library comes through as its message alone") {
  const auto errors = errors_in(*this, "#include <vector>\nstd::vector<const int> v;");
  CHECK(errors.starts_with("my.cpp:3:"));
  CHECK_THAT(errors, has("error: std::vector must have a non-const, non-volatile value_type\n"));
}

TEST_CASE_METHOD(desk,
                 "errors are in the order of their lines, though templates are compiled last") {
  const auto errors = errors_in(
      *this, "orrery::task<> f(orrery::scope& s) { s.spawn(f, 1, 2); co_return; }\nint x = y;");
  CHECK(errors.starts_with("my.cpp:2:"));
  CHECK_THAT(errors, has("my.cpp:3:"));
}

TEST_CASE_METHOD(desk, "a format string that lacks an argument is called that") {
  CHECK_THAT(errors_in(*this, "int main() { orrery::print(\"{} and {}\", 1); }"),
             has("my.cpp:2:") && has("the format string does not fit"));
}

TEST_CASE_METHOD(desk, "what the linker misses is named") {
  CHECK_THAT(errors_in(*this, ""), has("no main function"));
  CHECK_THAT(errors_in(*this, "void boil(); int main() { int unused; boil(); }"),
             has("boil() is used but never defined"));
}

TEST_CASE_METHOD(desk, "a warning is shown, and a spoilt precompiled header costs nothing") {
  environment["XDG_CACHE_HOME"] = folder / "cache";
  write_file(folder / "my.cpp", breakfast_source() + "void f() { int unused; }\n");
  const words run = {"run", "my.cpp", "--no-view", "--clock", "simulated"};
  const auto first = orrery(run);
  CHECK_THAT(first.errors, has("warning: unused variable"));

  int spoilt = 0;
  for (const auto& entry : fs::directory_iterator(folder / "cache/orrery")) {
    if (entry.path().extension() != ".gch") continue;
    fs::resize_file(entry, 100);
    ++spoilt;
  }
  CHECK(spoilt == 1);
  CHECK(output_of(run) == first.output);
}

TEST_CASE_METHOD(desk, "a set takes operations only, and the error says how a task enters one") {
  const auto errors = errors_in(*this,
                                "orrery::task<> f(orrery::completion_set<2>& set) {\n"
                                "  auto a = set.start(f(set));\n"
                                "  auto b = set.start(orrery::offload([] {}));\n"
                                "  co_return;\n}");
  CHECK_THAT(errors, has("my.cpp:3:") && has("my.cpp:4:") &&
                         has("an Asio call enters it through a future"));
}

TEST_CASE_METHOD(desk, "a plain return in a coroutine is pointed to co_return") {
  CHECK_THAT(errors_in(*this, "orrery::task<int> f() {\n co_await orrery::yield();\n return 1;\n}"),
             has("co_return"));
}

TEST_CASE_METHOD(desk, "the usual slips with coroutines are errors that name their cure") {
  CHECK_THAT(errors_in(*this,
                       "orrery::task<int> g() { co_await orrery::yield(); }\n"
                       "orrery::task<> h() { orrery::mark(\"no coroutine\"); }\n"),
             has("end it with co_return") && has("to be a coroutine"));
  CHECK_THAT(errors_in(*this,
                       "orrery::task<int> g() { return 1; }\n"
                       "int value = g();\n"
                       "void f() { co_await g(); }"),
             has("gives its value with co_return") && has("not its value: co_await it") &&
                 has("must return an orrery::task<>"));
}
