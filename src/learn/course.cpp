#include "learn/course.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/terminal.hpp"
#include "host/files.hpp"
#include "host/lessons.hpp"
#include "learn/exercise.hpp"
#include "learn/files.hpp"
#include "learn/text.hpp"
#include "orrery/trace/file_format.hpp"

namespace orrery::learn {
namespace {

namespace fs = std::filesystem;
using progress_table = std::map<std::string, exercise_progress>;

constexpr int progress_format = 1;

std::string hash_of(const std::string& source) {
  return fmt::format("{:016x}", XXH3_64bits(source.data(), source.size()));
}

// JSON holds only valid UTF-8, and a folder's name need not be.
std::string key_of(const fs::path& exercise) {
  return replay::printable(exercise.filename().string());
}

progress_table read_progress(const fs::path& folder) {
  const fs::path file = folder / progress_file;
  if (!fs::exists(file)) return {};
  progress_table table;
  try {
    const auto all = nlohmann::json::parse(host::read_file(file));
    if (all.at("format") != progress_format) {
      throw std::runtime_error(fmt::format(
          "{} has format {}, and this version of Orrery reads {}. Use the version that wrote it.",
          cli::shown(file), all.at("format").dump(), progress_format));
    }
    for (const auto& entry : all.at("exercises").items())
      table[entry.key()] = {entry.value().at("passed_source"), entry.value().at("hints_seen")};
  } catch (const nlohmann::json::exception&) {
    throw std::runtime_error(fmt::format(
        "{} is damaged. It only says what you have passed, and holds none of your work.\n"
        "  Delete it, and run: orrery learn start {}",
        cli::shown(file), cli::for_the_shell(cli::shown(folder))));
  }
  return table;
}

std::string text_of(const progress_table& table) {
  auto exercises = nlohmann::json::object();
  for (const auto& [name, each] : table)
    exercises[name] = {{"passed_source", each.passed_source}, {"hints_seen", each.hints_seen}};
  return nlohmann::json{{"format", progress_format}, {"exercises", exercises}}.dump(2) + '\n';
}

bool belongs_to_the_student(const fs::path& file) {
  const fs::path kind = file.extension();
  return file.filename() != solution_file &&
         (kind == ".cpp" || kind == ".hpp" || kind == ".md" || kind == ".json" || kind == ".png");
}

// A lesson links to the runtime's source, which stays where it is.
std::string with_links_to_the_runtime(const std::string& markdown) {
  const fs::path runtime = fs::weakly_canonical(host::installation_prefix() / "include/orrery");
  return replaced(markdown, "](../../src/orrery", "](" + replaced(runtime.string(), " ", "%20"));
}

}  // namespace

course::course(const fs::path& folder) : folder_(fs::canonical(folder)) {
  if (is_exercise(folder_)) {
    exercises_ = {folder_};
    return;
  }
  for (const fs::path& entry : fs::directory_iterator(folder_)) {
    if (is_exercise(entry)) exercises_.push_back(entry);
  }
  std::ranges::sort(exercises_);
}

std::optional<course> course::find() {
  const fs::path here = fs::current_path();
  std::error_code unreadable;
  const auto has_progress = [&](const fs::path& folder) {
    return fs::exists(folder / progress_file, unreadable);
  };
  for (fs::path folder = here; folder.has_relative_path(); folder = folder.parent_path()) {
    if (is_exercise(folder))
      return course(has_progress(folder.parent_path()) ? folder.parent_path() : folder);
    if (has_progress(folder)) return course(folder);
  }
  if (has_progress(here / default_course_folder)) return course(here / default_course_folder);
  return std::nullopt;
}

course course::start(const fs::path& folder) {
  const auto lessons = host::list_lessons();
  if (lessons.empty()) throw std::runtime_error("no lessons are installed");
  std::size_t added = 0;
  std::size_t kept = 0;
  for (const host::lesson& lesson : lessons) {
    for (const fs::path& file : fs::directory_iterator(lesson.folder)) {
      if (!belongs_to_the_student(file)) continue;
      std::string contents = host::read_file(file);
      if (file.filename() == readme_file) contents = with_links_to_the_runtime(contents);
      ++(add_file(folder / lesson.folder.filename() / file.filename(), contents) ? added : kept);
    }
  }
  add_file(folder / progress_file, text_of({}));

  const std::string place = replay::printable(cli::shown(fs::canonical(folder)));
  if (kept == 0) {
    fmt::print("The course is now in {}. The files there are yours to edit.\n\n", place);
  } else {
    fmt::print("Added {} to {}, and left the other {} as they were.\n\n",
               replay::count_of(added, "missing file"), place, kept);
  }
  return course(folder);
}

std::optional<fs::path> course::pick(const std::string& word) const {
  if (word.empty()) {
    const auto here = std::ranges::find_if(exercises_, [](const fs::path& exercise) {
      return host::is_inside(fs::current_path(), exercise);
    });
    return here != exercises_.end() ? *here : first_open();
  }
  std::error_code missing;
  std::string choices;
  for (const fs::path& exercise : exercises_) {
    const std::string name = exercise.filename();
    const std::string number = name.substr(0, name.find('-'));
    if (word == name || word == number || '0' + word == number ||
        fmt::format("{}-{}", number, word) == name || fs::equivalent(word, exercise, missing) ||
        fs::equivalent(word, exercise / starter_file, missing)) {
      return exercise;
    }
    choices += "\n  " + name;
  }
  throw std::runtime_error(fmt::format("there is no exercise {}. You have:{}", word, choices));
}

std::optional<fs::path> course::first_open() const {
  const progress_table table = read_progress(folder_);
  for (const fs::path& exercise : exercises_) {
    const auto entry = table.find(key_of(exercise));
    if (entry == table.end() || entry->second.passed_source.empty()) return exercise;
  }
  return std::nullopt;
}

exercise_progress course::progress_of(const fs::path& exercise) const {
  return read_progress(folder_)[key_of(exercise)];
}

standing course::standing_of(const fs::path& exercise) const {
  const std::string passed = progress_of(exercise).passed_source;
  if (passed.empty()) return standing::open;
  const fs::path answer = exercise / starter_file;
  return fs::exists(answer) && passed == hash_of(host::read_file(answer)) ? standing::passed
                                                                          : standing::edited;
}

void course::note_pass(const fs::path& exercise, const std::string& source) const {
  progress_table table = read_progress(folder_);
  table[key_of(exercise)].passed_source = hash_of(source);
  replace_file(folder_ / progress_file, text_of(table));
}

void course::note_hints(const fs::path& exercise, std::size_t seen) const {
  progress_table table = read_progress(folder_);
  table[key_of(exercise)].hints_seen = seen;
  replace_file(folder_ / progress_file, text_of(table));
}

}  // namespace orrery::learn
