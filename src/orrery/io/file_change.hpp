// What a watcher reports.
#pragma once

#include <array>
#include <climits>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>
#include <utility>

namespace orrery {

enum class change_kind : std::uint8_t {
  created,     // made, or moved here
  modified,    // written to, perhaps with more to come
  saved,       // closed by a writer. For a file that is watched by name, also replaced by a rename
  removed,     // deleted, or moved away
  events_lost  // there may be changes that are never reported: look for yourself
};

constexpr std::string_view to_string(change_kind kind) {
  constexpr std::array words{"created", "modified", "saved", "removed", "events lost"};
  return words[static_cast<std::size_t>(kind)];
}

// The name lies inside it and the folder's path is shared, so that reporting one allocates nothing.
class file_change {
 public:
  using shared_path = std::shared_ptr<const std::filesystem::path>;

  file_change(change_kind kind, bool is_folder, shared_path base,
              std::string_view name = {}) noexcept
      : base_(std::move(base)), kind_(kind), is_folder_(is_folder) {
    name.copy(name_.data(), name_.size() - 1);
  }

  [[nodiscard]] change_kind kind() const noexcept { return kind_; }
  [[nodiscard]] bool is_folder() const noexcept { return is_folder_; }

  // It begins with the path that the watcher was given. Empty if lost events may be about any.
  [[nodiscard]] std::filesystem::path path() const {
    if (!base_) return {};
    return name_.front() == '\0' ? *base_ : *base_ / name_.data();
  }

 private:
  shared_path base_;
  // NAME_MAX counts bytes on most file systems, but characters of up to four bytes on a few.
  std::array<char, 4 * NAME_MAX + 1> name_{};
  change_kind kind_;
  bool is_folder_;
};

}  // namespace orrery
