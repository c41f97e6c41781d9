#include "teach/store.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>

#include "host/files.hpp"
#include "replay/appendix.hpp"

namespace orrery::teach {
namespace {

namespace fs = std::filesystem;

class open_file {
 public:
  open_file(const fs::path& path, int flags)
      : descriptor_(::open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category());
  }
  open_file(const open_file&) = delete;
  open_file& operator=(const open_file&) = delete;
  ~open_file() { ::close(descriptor_); }

  [[nodiscard]] bool reaches_disk() const { return ::fsync(descriptor_) == 0; }

  // A program that records holds this lock too.
  [[nodiscard]] bool is_locked_by_another() const {
    return ::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  }

 private:
  int descriptor_;
};

[[noreturn]] void refuse_to_save(const fs::path& file, std::string_view why) {
  throw std::runtime_error(fmt::format("can't save {}: {}.", file.string(), why));
}

}  // namespace

void write_whole(const fs::path& file, std::string_view bytes) try {
  const fs::path real = fs::weakly_canonical(fs::absolute(file));  // a link stays a link
  const host::temporary_folder drafts(real.parent_path());
  const fs::path draft = drafts / "draft";
  host::write_private_file(draft, bytes);
  // Without this, a power cut could find the new name on the disk before the new contents.
  if (!open_file(draft, O_WRONLY).reaches_disk())
    throw std::system_error(errno, std::generic_category());
  std::error_code has_no_modes;
  if (fs::exists(real)) fs::permissions(draft, fs::status(real).permissions(), has_no_modes);
  fs::rename(draft, real);
} catch (const std::system_error& error) {
  refuse_to_save(file, error.code().message());
}

std::uint64_t save_notes(const fs::path& trace, std::uint64_t fingerprint,
                         const replay::lecture& notes) try {
  if (notes.is_unreadable) refuse_to_save(trace, "it has notes that this Orrery can't read");
  const open_file held(trace, O_RDWR);
  if (held.is_locked_by_another()) refuse_to_save(trace, "another program is writing to it");
  const std::string bytes = replay::read_trace_file(trace);
  if (replay::fingerprint_of(bytes) != fingerprint)
    refuse_to_save(trace, "it has changed since it was opened");
  const std::string noted = replay::with_lecture(bytes, notes, trace);
  write_whole(trace, noted);
  return replay::fingerprint_of(noted);
} catch (const std::system_error& error) {
  refuse_to_save(trace, error.code().message());
}

fs::path free_name_like(const fs::path& file) {
  fs::path name = file;
  std::error_code unreadable;
  for (int copy = 2; fs::exists(fs::symlink_status(name, unreadable)); ++copy) {
    name.replace_filename(
        fmt::format("{}-{}{}", file.stem().string(), copy, file.extension().string()));
  }
  return name;
}

}  // namespace orrery::teach
