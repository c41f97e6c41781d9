#include "host/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

#include "orrery/trace/file_format.hpp"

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

void write_private_file(const std::filesystem::path& file, std::string_view contents) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  int error = descriptor < 0 ? errno : 0;
  while (error == 0 && !contents.empty()) {
    const ssize_t count = write(descriptor, contents.data(), contents.size());
    if (count < 0) error = errno;
    if (count > 0) contents.remove_prefix(static_cast<std::size_t>(count));
  }
  if (descriptor >= 0 && close(descriptor) != 0 && error == 0) error = errno;
  if (error == 0) return;
  if (descriptor >= 0) unlink(file.c_str());
  throw std::system_error(error, std::generic_category(), "can't write " + file.string());
}

bool holds_notes(const std::filesystem::path& file) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(file, missing)) return false;
  trace::chunk_header first;
  std::ifstream(file, std::ios::binary)
      .seekg(sizeof(trace::file_header))
      .read(reinterpret_cast<char*>(&first), sizeof first);
  return trace::is_notes(first);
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
