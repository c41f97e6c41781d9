#include "attach/source_folder.hpp"

#include <stdexcept>
#include <system_error>

#include "host/files.hpp"
#include "orrery/trace/file_format.hpp"

namespace orrery::attach {

source_folder::source_folder(const std::filesystem::path& folder) {
  std::error_code missing;
  folder_ = std::filesystem::canonical(folder, missing);
  if (!std::filesystem::is_directory(folder_, missing))
    throw std::runtime_error("--source takes a folder, and " + folder.string() + " is none.");
}

void source_folder::add_to(replay::recording& run) {
  constexpr std::size_t most_files = 1000;
  if (folder_.empty()) return;
  for (const std::string& path : run.source_paths()) {
    if (texts_.size() < most_files && !texts_.contains(path)) texts_.emplace(path, read(path));
  }
  for (const auto& [path, text] : texts_) {
    if (text) run.add_source(path, *text);
  }
}

// The program was built somewhere else, so the longest end of the path that is here counts.
std::optional<std::string> source_folder::read(std::string_view path) const {
  for (;; path.remove_prefix(path.find('/') + 1)) {
    try {
      const std::filesystem::path file = std::filesystem::canonical(folder_ / path);
      // Asking for the size also refuses what is not a regular file.
      if (host::is_inside(file, folder_) &&
          std::filesystem::file_size(file) <= trace::max_source_size)
        return host::read_file(file);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): a shorter one may be here
    }
    if (path.find('/') == std::string_view::npos) return std::nullopt;
  }
}

}  // namespace orrery::attach
