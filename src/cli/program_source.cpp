#include "cli/program_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "host/files.hpp"
#include "host/lessons.hpp"

namespace orrery::cli {
namespace {

namespace fs = std::filesystem;

bool has_source_extension(const fs::path& file) {
  static constexpr std::array extensions = {".cpp", ".cc", ".cxx", ".c++", ".C", ".CPP"};
  return std::ranges::count(extensions, file.extension().string()) != 0;
}

}  // namespace

program_source find_source(const std::string& target) {
  const auto path = fs::absolute(target.empty() ? "." : target);
  if (has_source_extension(path)) {
    if (!fs::is_regular_file(path)) throw std::runtime_error("there is no file " + target);
    return {fs::canonical(path), path.stem()};
  }
  if (!target.empty() && fs::is_regular_file(path / "lesson.cpp")) {
    return {fs::canonical(path / "lesson.cpp"), fs::canonical(path).filename()};
  }

  std::string choices;
  for (const auto& lesson : host::list_lessons()) {
    if (lesson.is_called(target)) return {lesson.source(), lesson.folder.filename()};
    choices += fmt::format("\n  {}  {}", lesson.number, lesson.title);
  }
  if (fs::is_regular_file(path)) {
    throw std::runtime_error(
        target + " is not a .cpp file. For a built program use orrery record, and for a trace " +
        "orrery view.");
  }
  if (fs::is_regular_file(target + ".cpp")) {
    throw std::runtime_error(
        fmt::format("there is no lesson {0}. For your own file, name it whole: {0}.cpp", target));
  }
  throw std::runtime_error(
      (target.empty() ? "name a lesson or a .cpp file." : "there is no lesson " + target + ".") +
      (choices.empty() ? " No lessons are installed." : " The lessons are:" + choices));
}

std::optional<fs::path> open_cache() {
  const auto cache = host::cache_folder();
  std::error_code refused;
  fs::create_directories(cache, refused);
  fs::permissions(cache, fs::perms::owner_all, refused);
  return refused ? std::nullopt : std::optional(cache);
}

}  // namespace orrery::cli
