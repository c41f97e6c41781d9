// Writes lectures to disk, so that a failure at any moment leaves the old file or the new one.
//
// Everything here throws std::runtime_error, with a message for the user.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "replay/lecture.hpp"

namespace orrery::teach {

// Makes or replaces a file. One that was there keeps its permissions, and a new one is private.
void write_whole(const std::filesystem::path& file, std::string_view bytes);

// Puts these notes into a trace, unless it is no longer the one with that fingerprint. Gives the
// new fingerprint.
std::uint64_t save_notes(const std::filesystem::path& trace, std::uint64_t fingerprint,
                         const replay::lecture& notes);

// "talk.orr" if there is no such file, or else the first of "talk-2.orr" and so on that is free.
std::filesystem::path free_name_like(const std::filesystem::path& file);

}  // namespace orrery::teach
