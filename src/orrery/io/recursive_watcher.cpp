#include "orrery/io/recursive_watcher.hpp"

#include <fmt/format.h>
#include <sys/inotify.h>

#include <algorithm>

#include "orrery/trace/source_names.hpp"

namespace orrery {
namespace {

// IN_DONT_FOLLOW is only about a path's last part, and any folder above may have been replaced
// since.
bool has_link_on_the_way(std::filesystem::path root, const std::filesystem::path& folder) {
  std::error_code gone;
  for (const std::filesystem::path& part : folder.parent_path().lexically_relative(root)) {
    root /= part;
    if (part != "." && std::filesystem::is_symlink(root, gone)) return true;
  }
  return false;
}

}  // namespace

recursive_watcher::recursive_watcher(const std::filesystem::path& root, std::source_location site)
    : root_(std::make_shared<const std::filesystem::path>(
          root.has_filename() ? root : root.parent_path())),
      folders_(*root_, site) {
  if (!watch(*root_)) watcher::refuse_path(errno, root);
  list_afresh();
  while (is_listing()) list_one_entry();
  drop_stale_watches();
}

recursive_watcher::~recursive_watcher() {
  if (served_ != nullptr) detail::destroyed_with_waiter(folders_, *served_);
}

void recursive_watcher::next_operation::advance(wake why) {
  if (why == wake::start) {
    tree_->folders_.access(site());
    if (tree_->served_ != nullptr) {
      throw usage_error(fmt::format(
          "next() at {} was started while the one at {} is active.\n"
          "  A recursive_watcher serves one at a time: pass its changes on through a channel.",
          trace::place_of(site()), trace::place_of(tree_->served_->site())));
    }
    tree_->served_ = this;
    is_being_served_ = true;
  } else if (why == wake::child) {
    if (auto change = tree_->follow(event_.finish())) return succeed(std::move(*change));
  }

  constexpr int most_entries_in_a_step = 64;
  for (int entries = 0; tree_->is_listing(); ++entries) {
    if (entries == most_entries_in_a_step) return arm(now());
    if (auto found = tree_->list_one_entry()) return succeed(std::move(*found));
  }
  tree_->drop_stale_watches();
  if (tree_->losses_.empty()) return continue_after(event_, tree_->folders_.next());
  succeed(std::move(tree_->losses_.front()));
  tree_->losses_.pop_front();
}

void recursive_watcher::next_operation::on_end() noexcept {
  if (std::exchange(is_being_served_, false)) tree_->served_ = nullptr;
}

std::optional<file_change> recursive_watcher::follow(file_change change) {
  if (change.kind() == change_kind::events_lost) {
    // They may have been about folders. Whoever looks for themselves on hearing of the loss must
    // miss nothing after that, so the watches are mended first.
    losses_.emplace_back(change_kind::events_lost, true, root_);
    list_afresh();
    return std::nullopt;
  }
  if (change.is_folder() && change.kind() == change_kind::removed) unwatch_from(change.path());
  if (change.is_folder() && change.kind() == change_kind::created)
    watch(unlisted_.emplace_back(change.path()));  // a failure is met again when it is listed
  return change;
}

bool recursive_watcher::is_listing() const noexcept {
  return !unlisted_.empty() || listing_ != std::filesystem::directory_iterator();
}

std::optional<file_change> recursive_watcher::list_one_entry() {
  if (listing_ == std::filesystem::directory_iterator()) {
    std::filesystem::path folder = std::move(unlisted_.front());
    unlisted_.pop_front();
    begin_listing(std::move(folder));
    return std::nullopt;
  }
  std::error_code error;
  const bool is_folder = !listing_->is_symlink(error) && listing_->is_directory(error);
  if (is_folder) unlisted_.push_back(listing_->path());
  std::optional<file_change> found;
  if (!is_listing_afresh_)
    found.emplace(change_kind::created, is_folder, listed_, listing_->path().filename().native());
  listing_.increment(error);
  if (error) {
    listing_ = {};
    losses_.emplace_back(change_kind::events_lost, true, listed_);
  }
  return found;
}

void recursive_watcher::begin_listing(std::filesystem::path folder) {
  listed_ = std::make_shared<const std::filesystem::path>(std::move(folder));
  std::error_code error;
  if (watch(*listed_)) {
    listing_ = std::filesystem::directory_iterator(*listed_, error);
  } else {
    error = detail::last_error();
  }
  // If it has gone again, its parent will say so.
  if (!error || error.value() == ENOENT || error.value() == ENOTDIR) return;
  if (error.value() == ENOSPC) watcher::refuse_path(ENOSPC, *listed_);
  losses_.emplace_back(change_kind::events_lost, true, listed_);
}

// The watches stay meanwhile. Dropping one queues an event, and dropping all could lose events
// again.
void recursive_watcher::list_afresh() {
  for (auto& [number, folder] : folders_.folders_) folder.is_stale = true;
  watches_.clear();
  unlisted_ = {*root_};
  is_listing_afresh_ = true;
}

void recursive_watcher::drop_stale_watches() {
  if (!std::exchange(is_listing_afresh_, false)) return;
  for (auto next = folders_.folders_.begin(); next != folders_.folders_.end();) {
    const auto& [number, folder] = *next++;
    if (folder.is_stale) folders_.unwatch(number);
  }
}

bool recursive_watcher::watch(const std::filesystem::path& folder) {
  const bool is_inner = folder != *root_;
  if (is_inner && has_link_on_the_way(*root_, folder)) {
    errno = ENOTDIR;
    return false;
  }
  const int number = folders_.watch(folder, is_inner ? IN_DONT_FOLLOW : 0);
  if (number < 0) return false;
  // It may have been watched under the name that it had before a move.
  folders_.folders_[number] = {.path = std::make_shared<const std::filesystem::path>(folder),
                               .files = {},
                               .reports_every_name = true,
                               .is_inner = is_inner};
  watches_[folder] = number;
  return true;
}

void recursive_watcher::unwatch_from(const std::filesystem::path& top) {
  const auto is_below_top = [&](const std::filesystem::path& path) {
    return std::mismatch(top.begin(), top.end(), path.begin(), path.end()).first == top.end();
  };
  for (auto each = watches_.lower_bound(top); each != watches_.end() && is_below_top(each->first);
       each = watches_.erase(each)) {
    const auto watched = folders_.folders_.find(each->second);
    if (watched != folders_.folders_.end() && *watched->second.path == each->first)
      folders_.unwatch(each->second);
  }
}

}  // namespace orrery
