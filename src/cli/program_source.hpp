// What the user names to be compiled: a lesson, or a file of their own.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace orrery::cli {

struct program_source {
  std::filesystem::path file;
  std::string name;  // for its trace
};

// Throws if there is no such thing, with a list of the lessons where that may help.
program_source find_source(const std::string& target);

// Nothing where the user has no home folder to write in.
std::optional<std::filesystem::path> open_cache();

}  // namespace orrery::cli
