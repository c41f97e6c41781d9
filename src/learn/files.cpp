#include "learn/files.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "cli/terminal.hpp"
#include "host/files.hpp"

namespace orrery::learn {

namespace fs = std::filesystem;

void replace_file(const fs::path& file, std::string_view contents) {
  const host::temporary_folder drafts(fs::absolute(file).parent_path());
  std::ofstream draft(drafts / "draft", std::ios::binary);
  draft << contents;
  draft.close();
  if (!draft)
    throw std::system_error(errno, std::generic_category(), "can't write " + file.string());
  fs::rename(drafts / "draft", file);
}

bool add_file(const fs::path& file, std::string_view contents) {
  const fs::path folder = fs::absolute(file).parent_path();
  std::error_code refused;
  fs::create_directories(folder, refused);
  if (refused) throw std::system_error(refused, "can't make the folder " + cli::shown(folder));
  if (fs::exists(fs::symlink_status(file))) return false;
  replace_file(file, contents);
  return true;
}

void require_unused(const fs::path& folder, std::string_view remedy) {
  if (!fs::exists(folder) || (fs::is_directory(folder) && fs::is_empty(folder))) return;
  throw std::runtime_error(fmt::format("{} is there already, and will not be overwritten. {}",
                                       cli::shown(folder), remedy));
}

}  // namespace orrery::learn
