// recursive_watcher: a watcher for a folder and all that is below it.
//
// inotify watches single folders. So this is a composite: its hidden child is a plain watcher's
// next(), and it brings the watches up to date before it passes a change on.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <source_location>

#include "orrery/io/watcher.hpp"
#include "orrery/sets/composite.hpp"

namespace orrery {

// Follows no symbolic link below the folder that it is given. It serves one next() at a time.
class recursive_watcher {
 public:
  class [[nodiscard("next does nothing until you co_await it")]] next_operation final
      : public composite<file_change> {
   public:
    explicit next_operation(recursive_watcher& tree) noexcept : tree_(&tree) {}

    [[nodiscard]] const char* label() const noexcept override { return "next in tree"; }
    [[nodiscard]] detail::traced_object* object() noexcept override { return &tree_->folders_; }

   private:
    void advance(wake why) override;
    void on_end() noexcept override;

    recursive_watcher* tree_;
    child<watcher::next_operation> event_;
    bool is_being_served_ = false;
  };

  // Lists the whole tree before it returns. Throws a std::system_error that names the path.
  explicit recursive_watcher(const std::filesystem::path& root,
                             std::source_location site = std::source_location::current());
  ~recursive_watcher();

  next_operation next() noexcept { return next_operation(*this); }

 private:
  // Each returns the change to report, if there is one.
  std::optional<file_change> follow(file_change change);
  std::optional<file_change> list_one_entry();

  [[nodiscard]] bool is_listing() const noexcept;
  void begin_listing(std::filesystem::path folder);
  void list_afresh();
  void drop_stale_watches();
  bool watch(const std::filesystem::path& folder);
  void unwatch_from(const std::filesystem::path& top);

  file_change::shared_path root_;
  watcher folders_;
  std::map<std::filesystem::path, int> watches_;  // in this order a subtree is one range

  // A new folder may have been filled before its watch was in place, so it is listed after that.
  std::deque<std::filesystem::path> unlisted_;
  file_change::shared_path listed_;
  std::filesystem::directory_iterator listing_;
  bool is_listing_afresh_ = false;  // what is found is then not news

  std::deque<file_change> losses_;  // reported once the listing is over
  const operation_base* served_ = nullptr;
};

}  // namespace orrery
