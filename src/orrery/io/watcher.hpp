// watcher: changes to files and folders, as something that a task can wait for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <source_location>
#include <string>
#include <unordered_map>
#include <vector>

#include "orrery/io/file_change.hpp"
#include "orrery/io/news_source.hpp"

namespace orrery {

// Watches files, and what is directly in folders. Changes are kept from the moment a path is added.
class watcher final : private detail::news_source<file_change> {
 public:
  using news_source::next_operation;

  // These two throw a std::system_error that names the path, which must exist.
  explicit watcher(const std::filesystem::path& path,
                   std::source_location site = std::source_location::current());
  void add(const std::filesystem::path& path,
           std::source_location site = std::source_location::current());

  // Takes a path as it was given to add().
  void remove(const std::filesystem::path& path,
              std::source_location site = std::source_location::current());
  ~watcher();

  // Fails with errc::closed when nothing is left to watch.
  next_operation next() noexcept { return next_operation(*this); }

 private:
  friend class recursive_watcher;

  // inotify follows a file and not its name, and an editor that saves by renaming gives the name to
  // another file. So only folders are watched, and a file is a name that its folder looks out for.
  struct folder {
    file_change::shared_path path;
    std::map<std::string, file_change::shared_path, std::less<>> files;
    bool reports_every_name = false;
    bool is_inner = false;  // of a tree, so its parent reports what becomes of it
    bool is_stale = false;  // its tree is being listed again, and it has not been found yet
  };

  void watch_file_or_folder(const std::filesystem::path& path);

  // Gives the number of the watch, which is the same for every path to one folder; or -1 and errno.
  int watch(const std::filesystem::path& path, std::uint32_t flags = 0);
  void watch_name(const std::filesystem::path& file, const file_change::shared_path& reported_as);
  void unwatch(int number) noexcept;
  [[noreturn]] static void refuse_path(int error, const std::filesystem::path& path);

  std::optional<file_change> take_news() override;
  std::optional<file_change> interpret(int number, std::uint32_t what, std::string_view name);

  std::unordered_map<int, folder> folders_;
  std::vector<char> events_;  // as the kernel gave them
  std::size_t events_read_ = 0;
  std::size_t events_taken_ = 0;
};

}  // namespace orrery
