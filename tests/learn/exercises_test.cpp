// Grades every starter, every solution, and the other answers of answers.md.
//
// Nearly all of a compile goes into the library's templates and the link, so all the answers are
// compiled as one program, whose argument says which of them to be.
#include <fmt/format.h>

#include <regex>

#include "cli/compiler.hpp"
#include "host/lessons.hpp"
#include "learn/classroom.hpp"
#include "learn/feedback.hpp"
#include "tutorials/readme.hpp"

namespace orrery::testing {
namespace {

#ifdef ORRERY_SAMPLE_ONLY
constexpr const char* graded_lessons = "09|16";
#else
constexpr const char* graded_lessons = ".*";
#endif

struct answer {
  std::string title;
  learn::exercise asked;
  std::string source;
  lines reasons;  // none for a right answer
};

std::string with_edit(const std::string& source, const lines& diff) {
  std::string before;
  std::string after;
  for (const auto& line : diff) (line.starts_with('-') ? before : after) += line.substr(1) + '\n';
  before.pop_back();
  INFO("the edit of: " << before);
  REQUIRE(source.find(before) == source.rfind(before));
  return edited(source, before, after);
}

answer described_answer(const learn::exercise& asked, const readme_section& section) {
  const bool is_starter = section.heading.ends_with("starter");
  const auto source = read_file(asked.folder / (is_starter ? "exercise.cpp" : "solution.cpp"));
  answer made{section.heading, asked, std::regex_replace(source, std::regex("\n +"), "\n"), {}};
  INFO(made.title);
  for (const fenced_block& block : section.blocks) {
    if (block.kind == "diff") made.source = with_edit(made.source, block.text);
    if (block.kind == "fails") made.reasons = block.text;
  }
  REQUIRE(made.reasons.empty() == cli::contains(made.title, " right: "));
  return made;
}

// It has a task, the very output, and where a check says so the very length.
answer parrot(const learn::exercise& asked) {
  std::string body;
  for (const learn::check& each : asked.checks) {
    if (const auto* output = std::get_if<learn::output_rule>(&each.rule)) {
      for (const auto& line : output->lines) body += fmt::format("orrery::print(\"{}\");\n", line);
    } else if (const auto* seconds = std::get_if<learn::seconds_rule>(&each.rule)) {
      body += fmt::format("co_await orrery::sleep_for(std::chrono::seconds({}));\n",
                          seconds->allowed.least);
    }
  }
  return {asked.title + ": it only prints what is expected",
          asked,
          "orrery::task<> say() {\n" + body + "co_return;\n}\nint main() { orrery::run(say()); }\n",
          {"Not passed."}};
}

std::vector<answer> answers_to(const host::lesson& lesson) {
  static const auto described = parse_readme(read_file(source_folder() / "tests/learn/answers.md"));
  const auto asked = learn::load_exercise(lesson.folder);
  std::vector<answer> answers = {
      {lesson.number + " solution", asked, read_file(lesson.folder / "solution.cpp"), {}},
      parrot(asked)};
  for (const readme_section& section : described) {
    if (cli::contains(section.heading, lesson.number + ' '))
      answers.push_back(described_answer(asked, section));
  }
  for (const char* kind : {" starter", " right: ", " wrong: "}) {
    INFO("lesson " << lesson.number << " needs an answer of the kind" << kind);
    CHECK(
        std::ranges::any_of(answers, [&](auto& each) { return cli::contains(each.title, kind); }));
  }
  return answers;
}

std::string one_program_of(const std::vector<answer>& answers) {
  std::string includes = "#include <orrery/orrery.hpp>\n";
  std::string bodies;
  std::string cases;
  for (std::size_t index = 0; index < answers.size(); ++index) {
    const std::string& source = answers[index].source;
    for (const auto& line : find_all(source, "(#include .*\n)")) includes += line;
    bodies += fmt::format("namespace answer_{} {{\n{}}}\n", index,
                          edited(std::regex_replace(source, std::regex("#include .*"), ""),
                                 "int main()", "void start()"));
    cases += fmt::format("case {0}: answer_{0}::start(); break;\n", index);
  }
  return includes + bodies + "int main(int, char** words) { switch (std::stoi(words[1])) {\n" +
         cases + "} }\n";
}

// The claims that hold say nothing of why it failed.
std::string complaints_in(const learn::verdict& graded) {
  return std::regex_replace(learn::feedback_of(graded, false), std::regex("  yes  .*\n"), "");
}

}  // namespace

TEST_CASE("right answers pass, and starters and wrong answers fail for their intended reasons") {
  std::vector<answer> answers;
  for (const host::lesson& lesson : host::list_lessons()) {
    if (std::regex_match(lesson.number, std::regex(graded_lessons)))
      std::ranges::move(answers_to(lesson), std::back_inserter(answers));
  }
  const temporary_folder place;
  std::filesystem::create_directories(shared_cache() / "orrery");
  const auto built = cli::try_to_compile({write_file(place / "all.cpp", one_program_of(answers)),
                                          place / "all", shared_cache() / "orrery"});
  if (!built.succeeded) FAIL(built.messages);

  for (std::size_t index = 0; index < answers.size(); ++index) {
    const answer& each = answers[index];
    const auto graded = learn::grader(each.asked, {.stops_early = true})
                            .grade_program({place / "all", std::to_string(index)});
    INFO(each.title << '\n' << learn::feedback_of(graded, false));
    CHECK(graded.passed() == each.reasons.empty());
    CHECK(graded.has_trace);
    for (const auto& reason : each.reasons) {
      INFO("the reason: " << reason);
      CHECK(cli::contains(complaints_in(graded), reason));
    }
  }
}

TEST_CASE("each of the 17 lessons has an exercise of its own title, with hints in steps") {
  const auto lessons = host::list_lessons();
  CHECK(lessons.size() == 17);
  for (const host::lesson& lesson : lessons) {
    CHECK(learn::load_exercise(lesson.folder).title == lesson.number + ' ' + lesson.title);
    CHECK(learn::hints_of(lesson.folder).size() >= 3);
  }
}

}  // namespace orrery::testing
