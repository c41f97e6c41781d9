// Whole files, scratch folders, and the folders that belong to the user.
//
// Failures are thrown as std::system_error, with the path in the message.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace orrery::host {

std::string read_file(const std::filesystem::path& file);

// Makes a file that only its owner can read. Throws, and changes nothing, if there is one already.
void write_private_file(const std::filesystem::path& file, std::string_view contents);

// Whether it is a trace with a lecture's notes, readable or not. Goes by its first bytes.
bool holds_notes(const std::filesystem::path& file);

// Goes by the names alone: links are not followed. Nothing is inside an empty path.
bool is_inside(const std::filesystem::path& path, const std::filesystem::path& folder);

// The value of an environment variable, or nothing if it is not set.
std::string environment_variable(const char* name);

// Orrery's folder under $XDG_CACHE_HOME or ~/.cache. It may not exist yet. Empty with no home.
std::filesystem::path cache_folder();

// A new folder that only this user can enter. It is removed, with all it holds, by the destructor.
class temporary_folder {
 public:
  explicit temporary_folder(
      const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  temporary_folder(const temporary_folder&) = delete;
  temporary_folder& operator=(const temporary_folder&) = delete;
  ~temporary_folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace orrery::host
