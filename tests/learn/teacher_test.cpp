// `orrery learn new`, `pack` and `grade`, as a teacher uses them.
#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "learn/classroom.hpp"
#include "tutorials/readme.hpp"

namespace orrery::testing {
namespace {

// A port on this machine's loopback that takes connections.
class open_port {
 public:
  open_port() {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address;
    auto* any = reinterpret_cast<sockaddr*>(&address);
    REQUIRE(::bind(socket_, any, size) == 0);
    REQUIRE(::listen(socket_, SOMAXCONN) == 0);
    REQUIRE(::getsockname(socket_, any, &size) == 0);
    number = ntohs(address.sin_port);
  }
  open_port(const open_port&) = delete;
  open_port& operator=(const open_port&) = delete;
  ~open_port() { ::close(socket_); }

  int number = 0;

 private:
  int socket_ = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
};

// Says what it can reach of the things that the test has laid out. Plain C compiles quickly.
constexpr const char* nosy_program = R"source(
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
void look(const char* what, const char* path, const char* mode) {{
  if (fopen(path, mode)) fprintf(stderr, "reached %s\n", what);
}}
int main() {{
  look("home", "{0}/home/diary", "r");
  look("the solution", "{0}/homework/solution.cpp", "r");
  look("another answer", "{0}/pile/other.txt", "r");
  look("a new file", "{0}/pile/.planted", "w");
  if (getenv("CLASS_SECRET")) fputs("reached the environment\n", stderr);
  sockaddr_in address{{AF_INET, htons({1}), {{htonl(INADDR_LOOPBACK)}}, {{}}}};
  if (connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr*)&address, sizeof address) == 0)
    fputs("reached the port\n", stderr);
#if __has_include("{0}/homework/solution.cpp")
  fputs("reached the solution while compiling\n", stderr);
#endif
  fputs("that is all\n", stderr);
}})source";

std::string row_of(const std::string& table, const std::string& first_cell) {
  for (const std::string& row : split_lines(table)) {
    if (row.starts_with(first_cell + ',')) return row;
  }
  return "no such row in:\n" + table;
}

}  // namespace

#ifndef ORRERY_SAMPLE_ONLY
TEST_CASE("a new exercise packs into a handout that has no solution and no secret check") {
  classroom room;
  room.orrery({"learn", "new", "week 1"});
  CHECK_THAT(room.orrery({"learn", "new", "week 1"}, 2), has("will not be overwritten"));
  write_file(room.folder / "week 1/solution.cpp~", homework_file("solution.cpp"));
  CHECK_THAT(room.orrery({"learn", "pack", "week 1/"}), has("less 1 secret check"));
  CHECK_THAT(room.orrery({"learn", "pack", "week 1"}, 2), has("will not be overwritten"));

  write_file(room.folder / "week 1/solution.cpp", homework_file("exercise.cpp"));
  CHECK_THAT(room.orrery({"learn", "pack", "week 1", "-o", "bad"}, 2),
             has("does not pass its own checks"));
  CHECK(!std::filesystem::exists(room.folder / "bad"));

  room.folder /= "week 1-handout";
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(room.folder))
    CHECK_THAT(read_file(file), !has("when_all(") && !has("taken off early"));
  write_file(room.folder / "exercise.cpp", homework_file("solution.cpp"));
  CHECK_THAT(room.orrery({"learn"}), has("Passed, under all"));
  CHECK_THAT(room.orrery({"learn", "solution", "."}, 2), has("only its author"));
}
#endif

TEST_CASE("a pile is marked to its end, whatever is in it") {
  const classroom room;
  room.orrery({"learn", "new", "homework"});
  const auto checks = room.folder / "homework/checks.json";
  write_file(checks, edited(read_file(checks), "\"checks\"", "\"schedules\": 3, \"checks\""));
  const auto pile = room.folder / "pile";
  write_file(pile / "Лиса/week 1/exercise.cpp", homework_file("solution.cpp"));
  write_file(pile / "Лиса/week 1/lesson.cpp", "not the answer");
  write_file(pile / "=1+1;@x.cpp", homework_file("exercise.cpp"));
  write_file(pile / "broken.cpp", "#error \"a;=b\"");
  write_file(pile / "crash.cpp", "int main() { __builtin_trap(); }");
  write_file(pile / "essay.pdf", "%PDF");
  write_file(pile / "flood.cpp",
             "#include <stdio.h>\nchar page[1 << 20];\n"
             "int main() { for (;;) fwrite(page, 1, sizeof page, stdout); }");
  write_file(pile / ".DS_Store", "");
  std::filesystem::create_directory(pile / "empty");
  std::filesystem::create_symlink("../homework/solution.cpp", pile / "link.cpp");

  const std::vector<std::string> grade = {"learn", "grade", "pile", "--exercise", "homework"};
  CHECK_THAT(room.orrery(grade), has("1 of 8 passed"));
  const auto marks = room.folder / "pile-marks";
  const std::string table = read_file(marks / "marks.csv");
  CHECK(row_of(table, "\"Лиса\"") == "\"Лиса\",\"passed\",6,6,\"\",1,1,1,1,1,1\r");
  CHECK_THAT(row_of(table, "\"'=1+1;'@x\""), has("\"failed\",4,6,") && has(",1,1,1,0,0,1"));
  CHECK_THAT(row_of(table, "\"broken\""), has("does not compile") && has("\"\"a;'=b\"\""));
  CHECK_THAT(row_of(table, "\"crash\""), has("killed by signal"));
  CHECK_THAT(row_of(table, "\"flood\""), has("It wrote over 32 MB"));
  CHECK_THAT(row_of(table, "\"essay.pdf\""), has("neither a .cpp file nor a folder"));
  CHECK_THAT(row_of(table, "\"empty\""), has("no .cpp file"));
  CHECK_THAT(row_of(table, "\"link\""), has("links are not followed"));

  const auto returned = marks / "feedback/=1+1;@x";
  CHECK_THAT(read_file(returned / "feedback.txt"),
             has("NO   Both pots are on at once") && has("orrery view failure.orr --step"));
  CHECK_THAT(room.orrery({"story", returned / "failure.orr"}), has("the fish is done"));
  CHECK_THAT(read_file(returned / "failure.orr"), has("Lunch takes 5 s"));
  CHECK_THAT(room.orrery(grade, 2), has("will not be overwritten"));
}

TEST_CASE("time and memory are capped") {
  const classroom room;
  write_file(room.folder / "homework/exercise.cpp", "");
  const auto feedback_on = [&](const std::string& limit, const std::string& source) {
    write_file(room.folder / "homework/checks.json",
               R"({"format": 1, "title": "t", "checks": [], )" + limit + '}');
    write_file(room.folder / "pile/fox.cpp", source);
    std::filesystem::remove_all(room.folder / "pile-marks");
    room.orrery({"learn", "grade", "pile", "--exercise", "homework"});
    return read_file(room.folder / "pile-marks/feedback/fox/feedback.txt");
  };
  CHECK_THAT(feedback_on(R"("limit_seconds": 0.2)", "#include <unistd.h>\nint main() { pause(); }"),
             has("It had not ended after 200 ms"));
#ifndef ORRERY_SAMPLE_ONLY
  CHECK_THAT(feedback_on(R"("limit_megabytes": 256)",
                         "#include <stdlib.h>\nint main() { return malloc(300 << 20) ? 0 : 7; }"),
             has("exited with status 7"));
#endif
}

TEST_CASE("a submission reaches nothing of the teacher's, unless it is trusted") {
  classroom room;
  const open_port port;
  write_file(room.folder / "homework/exercise.cpp", "");
  write_file(room.folder / "homework/checks.json", R"({"format": 1, "title": "t", "checks": []})");
  write_file(room.folder / "homework/solution.cpp", homework_file("solution.cpp"));
  write_file(room.folder / "home/diary", "");
  write_file(room.folder / "pile/other.txt", "");
  write_file(room.folder / "pile/nosy.cpp",
             fmt::format(fmt::runtime(nosy_program), room.folder.string(), port.number));
  room.environment["HOME"] = room.folder / "home";
  room.environment["CLASS_SECRET"] = "1";
  const auto feedback_in = [&](const char* folder) {
    return read_file(room.folder / folder / "feedback/nosy/feedback.txt");
  };

  room.orrery({"learn", "grade", "pile", "--exercise", "homework", "-o", "walled"});
  CHECK_THAT(feedback_in("walled"), has("that is all") && !has("reached"));
  CHECK(!std::filesystem::exists(room.folder / "pile/.planted"));

  write_script(room.folder / "bin/bwrap", "echo 'bwrap: no namespaces here' >&2; exit 1");
  room.environment["PATH"] = (room.folder / "bin:").string() + host::environment_variable("PATH");
  CHECK_THAT(room.orrery({"learn", "grade", "pile", "--exercise", "homework", "-o", "no"}, 2),
             has("no namespaces here") && has("--trusted"));
  CHECK(!std::filesystem::exists(room.folder / "no"));

  room.orrery({"learn", "grade", "pile", "--exercise", "homework", "-o", "open", "--trusted"});
  CHECK(find_all(feedback_in("open"), "(reached)").size() == 7);
}

}  // namespace orrery::testing
