#include "host/trace_shelf.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace orrery::host {

trace_shelf::trace_shelf(const std::filesystem::path& folder) {
  if (folder.empty()) return;
  std::error_code refused;
  std::filesystem::create_directories(folder, refused);
  if (refused) throw std::system_error(refused, "can't make the folder " + folder.string());
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with("outcome-") && holds_notes(entry.path())) {
      throw std::runtime_error(
          entry.path().string() +
          " holds a lecture's notes, which would be lost. Give it another name.");
    }
  }
  kept_.emplace(folder);
}

trace_shelf::~trace_shelf() {
  if (descriptor_ >= 0) close(descriptor_);
}

// A new file each time, since a thread of the last run may still have the old one mapped.
const std::filesystem::path& trace_shelf::new_draft() {
  if (descriptor_ >= 0) close(descriptor_);
  descriptor_ = memfd_create("orrery-trace", MFD_CLOEXEC);
  if (descriptor_ < 0)
    throw std::system_error(errno, std::generic_category(), "can't make a file for a trace");
  return draft_ = "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(descriptor_);
}

void trace_shelf::keep_draft(std::size_t number) const {
  if (!kept_) return;
  std::filesystem::copy_file(draft_, *kept_ / std::to_string(number),
                             std::filesystem::copy_options::overwrite_existing);
}

std::vector<std::filesystem::path> trace_shelf::publish(
    const std::vector<std::size_t>& numbers) const {
  std::vector<std::filesystem::path> traces;
  if (!kept_) return traces;
  const auto path_of = [this](std::size_t place) {
    return kept_->path().parent_path() / ("outcome-" + std::to_string(place) + ".orr");
  };
  for (const std::size_t number : numbers) {
    traces.push_back(path_of(traces.size() + 1));
    std::filesystem::rename(*kept_ / std::to_string(number), traces.back());
  }
  for (std::size_t stale = traces.size() + 1; std::filesystem::remove(path_of(stale));) ++stale;
  return traces;
}

}  // namespace orrery::host
