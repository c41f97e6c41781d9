// Holds each lesson's text to its program. tutorials/README.md gives the rules.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <regex>
#include <set>
#include <string>
#include <vector>

#include "host/lessons.hpp"
#include "support/catch.hpp"
#include "support/programs.hpp"
#include "tutorials/readme.hpp"

namespace orrery::testing {
namespace {

namespace fs = std::filesystem;

// The text of each source file, by its name.
using sources = std::map<std::string, std::string>;

struct lesson_run {
  std::string output;
  std::string errors;
  std::string story;
  std::string whole_story;  // with the small steps
};

std::vector<host::lesson> all_lessons() {
  return host::list_lessons(source_folder() / "tutorials");
}

std::string built_program(const host::lesson& lesson) {
  return build_folder() / "tests" / ("lesson_" + lesson.folder.filename().string());
}

sources sources_of(const host::lesson& lesson) {
  sources found;
  for (const fs::path& file : fs::directory_iterator(lesson.folder)) {
    if (file == lesson.source() || file.extension() == ".hpp") {
      found[file.filename()] = read_file(file);
    }
  }
  return found;
}

std::string joined(const lines& text) {
  return fmt::format("{}\n", fmt::join(text, "\n"));
}

// Each line, the first too, follows a newline: so a search for one text in another finds whole
// lines.
std::string unindented(const std::string& text) {
  return std::regex_replace('\n' + text, std::regex("\n +"), "\n");
}

program_result orrery_command(const temporary_folder& place, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), build_folder() / "bin/orrery");
  return run_program({.arguments = arguments,
                      .environment = {{"XDG_CACHE_HOME", build_folder() / "tests/lesson-cache"}},
                      .folder = place.path()});
}

lesson_run with_story(const temporary_folder& place, const program_result& ran) {
  return {ran.output, ran.errors, orrery_command(place, {"story", "run.orr"}).output,
          orrery_command(place, {"story", "run.orr", "--all"}).output};
}

lesson_run run_as_told(const host::lesson& lesson, const std::string& command) {
  REQUIRE(
      std::regex_match(command, std::regex("orrery run " + lesson.number + "( --seed \\d+)?\n")));
  const auto seeds = find_all(command, "--seed (\\d+)");
  std::vector<std::string> arguments = {"record", "-o", "run.orr"};
  for (const auto& seed : seeds) arguments.push_back("--seed=" + seed);
  arguments.insert(arguments.end(), {"--", built_program(lesson)});

  const temporary_folder place;
  const auto ran = orrery_command(place, arguments);
  INFO(ran.errors);
  if (seeds.empty()) CHECK(ran.exit.succeeded());
  return with_story(place, ran);
}

lesson_run run_edited(sources files, const lines& diff) {
  std::string before;
  std::string after;
  for (const auto& line : diff) {
    if (!line.starts_with('+')) before += line.substr(1) + '\n';
    if (!line.starts_with('-')) after += line.substr(1) + '\n';
  }

  const temporary_folder place;
  int edits = 0;
  for (auto& [name, text] : files) {
    if (const auto at = text.find(before); at != std::string::npos) {
      text.replace(at, before.size(), after);
      ++edits;
    }
    write_file(place / name, text);
  }
  REQUIRE(edits == 1);

  auto run =
      with_story(place, orrery_command(place, {"run", "lesson.cpp", "--no-view", "-o", "run.orr"}));
  // The command tells the story after the program's own output.
  REQUIRE(run.output.ends_with(run.story));
  run.output.resize(run.output.size() - run.story.size());
  return run;
}

// Without the padding between the columns, and on the real clock without the times.
lines comparable_story(const std::string& story, bool is_simulated) {
  const std::regex columns(R"(^ *(\d+) +(\S+ \S+) +)");
  lines result = split_lines(story);
  for (auto& line : result) {
    line = std::regex_replace(line, columns, is_simulated ? "$1 $2 " : "$1 ");
    if (!is_simulated) line = std::regex_replace(line, std::regex(R"([\d.]+ m?s\b)"), "some time");
  }
  return result;
}

void check_story(const std::string& quoted, const std::string& told, bool is_simulated) {
  const auto story = comparable_story(told, is_simulated);
  auto next = story.begin();
  for (const auto& line : comparable_story(quoted, is_simulated)) {
    next = std::find(next, story.end(), line);
    if (next == story.end()) FAIL("no such line, in this order: " << line << "\nin:\n" << told);
  }
}

void check_message(const lines& quoted, const std::string& errors) {
  std::size_t next = 0;
  for (const auto& line : quoted) {
    next = errors.find(line, next);
    if (next == std::string::npos) FAIL("not said, in this order: " << line << "\nin:\n" << errors);
  }
}

// A section may quote the lesson, and the files of the runtime that it links to.
sources quotable_in(const host::lesson& lesson, const readme_section& section) {
  sources files = sources_of(lesson);
  for (const auto& link : find_all(section.prose, R"(\]\((\.\./\.\./src/[^)]+pp)\))"))
    files[link] = read_file(lesson.folder / link);
  return files;
}

// `run` is the one that the text is speaking of, and a block may begin another.
void check_block(const host::lesson& lesson, const readme_section& section,
                 const fenced_block& block, lesson_run& run) {
  const auto files = sources_of(lesson);
  const auto text = joined(block.text);
  INFO(block.kind << " block:\n" << text);
  REQUIRE(!block.text.empty());

  if (block.kind == "cpp") {
    CHECK(std::ranges::any_of(quotable_in(lesson, section), [&](const auto& file) {
      return unindented(file.second).find(unindented(text)) != std::string::npos;
    }));
  } else if (block.kind == "sh") {
    run = run_as_told(lesson, text);
  } else if (block.kind == "diff") {
    run = run_edited(files, block.text);
  } else if (block.kind == "output") {
    CHECK(text == run.output);
  } else if (block.kind == "story") {
    const bool has_small_steps =
        read_file(lesson.folder / "README.md").find("story --all") != std::string::npos;
    check_story(text, has_small_steps ? run.whole_story : run.story,
                files.at("lesson.cpp").find("clock::real") == std::string::npos);
  } else if (block.kind == "message") {
    check_message(block.text, run.errors);
  } else {
    FAIL("nothing checks a block of this kind");
  }
}

void check_named_steps(const readme_section& section) {
  std::set<std::string> quoted;
  for (const auto& block : section.blocks) {
    if (block.kind != "story") continue;
    for (const auto& line : block.text) quoted.insert(find_all(line, R"(^ *(\d+))").at(0));
  }
  for (const auto& step : find_all(section.prose, R"([Ss]tep\s+(\d+))")) {
    INFO("step " << step << " is named, so it must be quoted");
    CHECK(quoted.contains(step));
  }
}

void check_links(const fs::path& readme) {
  for (const auto& target : find_all(read_file(readme), R"(\]\(([^)]+)\))")) {
    INFO(readme << " links to " << target);
    CHECK(fs::exists(readme.parent_path() / target.substr(0, target.find('#'))));
  }
}

}  // namespace

TEST_CASE("the code, output, steps and messages that a lesson quotes are true of its program") {
  const auto lesson = GENERATE(from_range(all_lessons()));
  lesson_run run;
  for (const auto& section : parse_readme(read_file(lesson.folder / "README.md"))) {
    INFO("lesson " << lesson.number << ' ' << section.heading);
    for (const auto& block : section.blocks) check_block(lesson, section, block, run);
    check_named_steps(section);
  }
}

TEST_CASE("no lesson but the one on races depends on the order of ready tasks to end well") {
  for (const auto& lesson : all_lessons()) {
    if (lesson.name == "races-and-deadlocks") continue;
    for (int seed = 1; seed <= 8; ++seed) {
      const auto ran = run_program({.arguments = {built_program(lesson)},
                                    .environment = {{"ORRERY_SEED", std::to_string(seed)}}});
      INFO("lesson " << lesson.number << " with seed " << seed << ": " << ran.errors);
      CHECK(ran.exit.succeeded());
    }
  }
}

TEST_CASE("every lesson has all its parts, is in the index, and links to files that exist") {
  const auto index = source_folder() / "tutorials/README.md";
  check_links(index);
  for (const auto& lesson : all_lessons()) {
    const auto title = lesson.number + ' ' + lesson.title;
    const auto readme = read_file(lesson.folder / "README.md");
    INFO(title);
    CHECK(readme.starts_with("# " + title + '\n'));
    CHECK(read_file(index).find('[' + title + ']') != std::string::npos);
    for (const char* part :
         {"\n## Predict", "\n## Watch", "\n## The usual mistake", "\n## In the runtime",
          "\n## Exercise", "\n<!-- picture: ", "(picture.png)"}) {
      INFO(part);
      CHECK(readme.find(part) != std::string::npos);
    }
    check_links(lesson.folder / "README.md");
  }
}

}  // namespace orrery::testing
