// Where the runs of an exploration are recorded, and one trace of each outcome is kept.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "host/files.hpp"

namespace orrery::host {

class trace_shelf {
 public:
  // Most runs are thrown away, so a draft lies in memory, and may be no larger than this.
  static constexpr std::uint64_t size_limit = std::uint64_t{128} << 20U;

  // Makes the folder. With an empty path, nothing is kept.
  explicit trace_shelf(const std::filesystem::path& folder);
  trace_shelf(const trace_shelf&) = delete;
  trace_shelf& operator=(const trace_shelf&) = delete;
  ~trace_shelf();

  // An empty file, by a path that this process's children can open too.
  const std::filesystem::path& new_draft();
  [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }

  void keep_draft(std::size_t number) const;

  // Those kept under these numbers become outcome-1.orr and so on, in place of all earlier ones.
  std::vector<std::filesystem::path> publish(const std::vector<std::size_t>& numbers) const;

 private:
  std::optional<temporary_folder> kept_;
  std::filesystem::path draft_;
  int descriptor_ = -1;
};

}  // namespace orrery::host
