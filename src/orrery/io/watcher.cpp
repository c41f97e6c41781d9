#include "orrery/io/watcher.hpp"

#include <fmt/format.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <cstring>

namespace orrery {
namespace {

constexpr std::uint32_t folder_is_gone = IN_DELETE_SELF | IN_MOVE_SELF | IN_UNMOUNT | IN_IGNORED;

int open_inotify() {
  const int descriptor = ::inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
  return detail::checked(descriptor,
                         descriptor < 0 && errno == EMFILE
                             ? "can't make a watcher (see fs.inotify.max_user_instances)"
                             : "can't make a watcher");
}

change_kind kind_of_event(std::uint32_t what) noexcept {
  if ((what & (IN_CREATE | IN_MOVED_TO)) != 0) return change_kind::created;
  if ((what & IN_MODIFY) != 0) return change_kind::modified;
  return (what & IN_CLOSE_WRITE) != 0 ? change_kind::saved : change_kind::removed;
}

}  // namespace

watcher::watcher(const std::filesystem::path& path, std::source_location site)
    : news_source(detail::object_kind::watcher, site, open_inotify()), events_(16'384) {
  watch_file_or_folder(path);
  enlist();
}

watcher::~watcher() {
  retire();
}

void watcher::add(const std::filesystem::path& path, std::source_location site) {
  access(site);
  watch_file_or_folder(path);
}

void watcher::watch_file_or_folder(const std::filesystem::path& path) {
  auto as_given = std::make_shared<const std::filesystem::path>(path);
  if (const int number = watch(path); number >= 0) {
    folders_[number].path = std::move(as_given);
    folders_[number].reports_every_name = true;
    return;
  }
  if (errno != ENOTDIR) refuse_path(errno, path);
  // Through a symbolic link, an editor may write to the target or replace the link.
  std::error_code error;
  const std::filesystem::path target = std::filesystem::canonical(path, error);
  if (error) refuse_path(error.value(), path);
  watch_name(path, as_given);
  watch_name(target, as_given);
}

void watcher::remove(const std::filesystem::path& path, std::source_location site) {
  access(site);
  for (auto next = folders_.begin(); next != folders_.end();) {
    auto& [number, watched] = *next++;
    if (*watched.path == path) watched.reports_every_name = false;
    std::erase_if(watched.files, [&](const auto& file) { return *file.second == path; });
    if (!watched.reports_every_name && watched.files.empty()) unwatch(number);
  }
}

int watcher::watch(const std::filesystem::path& path, std::uint32_t flags) {
  const int number =
      ::inotify_add_watch(descriptor(), path.c_str(),
                          IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_DELETE | IN_MOVE |
                              IN_DELETE_SELF | IN_MOVE_SELF | IN_ONLYDIR | IN_EXCL_UNLINK | flags);
  if (number >= 0 && !folders_.contains(number))
    folders_[number].path = std::make_shared<const std::filesystem::path>(path);
  return number;
}

void watcher::watch_name(const std::filesystem::path& file,
                         const file_change::shared_path& reported_as) {
  const int number = watch(file.has_parent_path() ? file.parent_path() : ".");
  if (number < 0) refuse_path(errno, *reported_as);
  folders_[number].files[file.filename()] = reported_as;
}

void watcher::unwatch(int number) noexcept {
  ::inotify_rm_watch(descriptor(), number);  // fails if the kernel has dropped it, which is as good
  folders_.erase(number);
}

void watcher::refuse_path(int error, const std::filesystem::path& path) {
  throw std::system_error(
      error, std::system_category(),
      fmt::format("can't watch \"{}\"{}", path.native(),
                  error == ENOSPC ? " (raise fs.inotify.max_user_watches)" : ""));
}

// Reads at most once, so that a flood of events about other files can't make the step a long one.
std::optional<file_change> watcher::take_news() {
  for (bool has_read = false; !folders_.empty();) {
    if (events_taken_ == events_read_) {
      if (std::exchange(has_read, true)) return std::nullopt;
      const ssize_t count = ::read(descriptor(), events_.data(), events_.size());
      if (count < 0 && errno == EAGAIN) return std::nullopt;
      events_read_ = static_cast<std::size_t>(
          detail::checked(static_cast<int>(count), "can't read a watcher's events"));
      events_taken_ = 0;
    }
    inotify_event event;
    std::memcpy(&event, events_.data() + events_taken_, sizeof event);
    const char* name = events_.data() + events_taken_ + sizeof event;
    events_taken_ += sizeof event + event.len;
    if (auto change = interpret(event.wd, event.mask, event.len > 0 ? name : "")) return change;
  }
  throw std::system_error(errc::closed, "the watcher has nothing left to watch");
}

std::optional<file_change> watcher::interpret(int number, std::uint32_t what,
                                              std::string_view name) {
  if ((what & IN_Q_OVERFLOW) != 0) return file_change(change_kind::events_lost, true, nullptr);
  const auto found = folders_.find(number);
  if (found == folders_.end()) return std::nullopt;  // it was queued before the watch was dropped
  const folder& watched = found->second;

  if ((what & folder_is_gone) != 0) {
    if (watched.is_inner && (what & IN_MOVE_SELF) != 0) return std::nullopt;
    std::optional<file_change> last;
    // An unmounting is the one end that the parent hears nothing of.
    if (!watched.is_inner || (what & IN_UNMOUNT) != 0) {
      last.emplace(watched.reports_every_name ? change_kind::removed : change_kind::events_lost,
                   true, watched.path);
    }
    unwatch(number);
    return last;
  }

  const bool is_folder = (what & IN_ISDIR) != 0;
  if (const auto file = watched.files.find(name); file != watched.files.end()) {
    return file_change((what & IN_MOVED_TO) != 0 ? change_kind::saved : kind_of_event(what),
                       is_folder, file->second);
  }
  if (!watched.reports_every_name) return std::nullopt;
  return file_change(kind_of_event(what), is_folder, watched.path, name);
}

}  // namespace orrery
