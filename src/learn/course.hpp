// A student's folder of exercises, and the record of how far they have got.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace orrery::learn {

inline constexpr const char* default_course_folder = "orrery-course";
inline constexpr const char* progress_file = ".orrery-progress.json";

struct exercise_progress {
  std::string passed_source;  // a hash of the last answer that passed; empty if none has
  std::size_t hints_seen = 0;
};

enum class standing : std::uint8_t { open, passed, edited };  // edited: since it passed

class course {
 public:
  // The one that the current folder is in, or that lies in it under the default name. A lone
  // exercise, as homework is, is a course of one.
  static std::optional<course> find();

  // Copies the lessons, but not their solutions, and no file that is there already. Tells what it
  // did.
  static course start(const std::filesystem::path& folder);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const std::vector<std::filesystem::path>& exercises() const { return exercises_; }

  // By "6", "06", its name or its folder. With no word: the one that the current folder is, or else
  // the first that has not been passed. Throws if there is none of that name.
  [[nodiscard]] std::optional<std::filesystem::path> pick(const std::string& word) const;
  [[nodiscard]] std::optional<std::filesystem::path> first_open() const;

  // These go to the file each time, since a watch and a hint may be in two terminals.
  [[nodiscard]] exercise_progress progress_of(const std::filesystem::path& exercise) const;
  [[nodiscard]] standing standing_of(const std::filesystem::path& exercise) const;
  void note_pass(const std::filesystem::path& exercise, const std::string& source) const;
  void note_hints(const std::filesystem::path& exercise, std::size_t seen) const;

 private:
  explicit course(const std::filesystem::path& folder);

  std::filesystem::path folder_;
  std::vector<std::filesystem::path> exercises_;  // in the order of their names
};

}  // namespace orrery::learn
