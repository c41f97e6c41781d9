// Finds the user's source files, so that a trace can carry their text.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace orrery::cli {

// True of Orrery's own files and of the system's headers.
bool is_library_file(const std::filesystem::path& file);

struct gathered_sources {
  std::map<std::string, std::string> texts;  // by the path that the trace has
  std::vector<std::string> report;           // a line for each of the user's files, found or not
};

// A relative path is looked for in the current folder, and then in those above `program`.
gathered_sources gather_sources(const std::vector<std::string>& site_paths,
                                const std::filesystem::path& program);

// The text of the README.md beside a lesson.cpp. Nothing for any other file.
std::string lesson_beside(const std::filesystem::path& source);

}  // namespace orrery::cli
