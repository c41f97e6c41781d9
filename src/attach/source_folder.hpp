// Source text for a trace that carries none, from a folder that the person viewing it has named.
//
// The trace's paths are not to be trusted: only a regular file that really lies inside is read.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "replay/recording.hpp"

namespace orrery::attach {

class source_folder {
 public:
  source_folder() = default;  // has no files

  // Throws std::runtime_error if it is not a folder.
  explicit source_folder(const std::filesystem::path& folder);

  // Also adds the files that earlier recordings named, so that one on show stays there.
  void add_to(replay::recording& run);

 private:
  [[nodiscard]] std::optional<std::string> read(std::string_view path) const;

  std::filesystem::path folder_;
  std::map<std::string, std::optional<std::string>> texts_;  // by the trace's path
};

}  // namespace orrery::attach
