#include "host/files.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

namespace orrery::host {

std::string read_file(const std::filesystem::path& file) {
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) {
    throw std::system_error(errno, std::generic_category(), "can't read " + file.string());
  }
  std::ostringstream contents;
  contents << stream.rdbuf();
  return std::move(contents).str();
}

bool is_inside(const std::filesystem::path& path, const std::filesystem::path& folder) {
  const auto relative = path.lexically_normal().lexically_relative(folder);
  return !folder.empty() && !relative.empty() && *relative.begin() != "..";
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::filesystem::path cache_folder() {
  const std::filesystem::path cache = environment_variable("XDG_CACHE_HOME");
  if (cache.is_absolute()) return cache / "orrery";
  const std::filesystem::path home = environment_variable("HOME");
  return home.is_absolute() ? home / ".cache/orrery" : "";
}

temporary_folder::temporary_folder(const std::filesystem::path& parent) {
  std::string name = std::filesystem::absolute(parent / "orrery-XXXXXX");
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "can't write in " + parent.string());
  }
  path_ = name;
}

temporary_folder::~temporary_folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace orrery::host
