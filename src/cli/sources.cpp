#include "cli/sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "cli/build_settings.hpp"
#include "cli/terminal.hpp"
#include "host/files.hpp"
#include "host/installation.hpp"
#include "orrery/trace/file_format.hpp"

namespace orrery::cli {
namespace {

namespace fs = std::filesystem;

fs::path locate(const std::string& site_path, const fs::path& program) {
  if (site_path.starts_with("~/")) {
    return fs::path(host::environment_variable("HOME")) / site_path.substr(2);
  }
  std::error_code missing;
  if (fs::exists(site_path, missing)) return site_path;
  // Make, Meson and ccache name files from the top of a build tree, somewhere above the program.
  for (auto folder = fs::absolute(program); folder.has_relative_path();) {
    folder = folder.parent_path();
    if (fs::exists(folder / site_path, missing)) return fs::canonical(folder / site_path);
  }
  return site_path;
}

bool is_newer(const fs::path& file, const fs::path& program) {
  std::error_code not_a_path;
  const auto built = fs::last_write_time(program, not_a_path);
  return !not_a_path && fs::last_write_time(file) > built;
}

}  // namespace

bool is_library_file(const fs::path& file) {
  std::error_code unreadable;
  const auto real = fs::weakly_canonical(file, unreadable);
  const auto holds_file = [&](const fs::path& folder) {
    return host::is_inside(real, fs::weakly_canonical(folder, unreadable));
  };
  return holds_file(host::installation_prefix() / "include/orrery") ||
         std::ranges::any_of(build_settings::library_folders, holds_file);
}

std::string lesson_beside(const fs::path& source) {
  const fs::path readme = source.parent_path() / "README.md";
  std::error_code missing;
  const bool is_lesson =
      source.filename() == "lesson.cpp" && fs::file_size(readme, missing) <= trace::max_lesson_size;
  return is_lesson ? host::read_file(readme) : "";
}

gathered_sources gather_sources(const std::vector<std::string>& site_paths,
                                const fs::path& program) {
  gathered_sources found;
  for (const auto& site_path : site_paths) {
    const auto file = locate(site_path, program);
    if (site_path.empty() || is_library_file(file)) continue;
    try {
      // Asking for the size also refuses what is not a regular file.
      if (fs::file_size(file) > trace::max_source_size) {
        throw std::system_error(std::make_error_code(std::errc::file_too_large));
      }
      found.texts[site_path] = host::read_file(file);
      found.report.push_back(
          fmt::format("with the source of {}{}", shown(file),
                      is_newer(file, program) ? ", which is newer than the program" : ""));
    } catch (const std::system_error& error) {
      found.report.push_back(
          fmt::format("without the source of {}: {}", shown(file), error.code().message()));
    }
  }
  return found;
}

}  // namespace orrery::cli
